from django.db import models
from django.utils import timezone

from accounts.models.team import User


class Job(models.Model):
    """Long work that a page asked the worker for. `churnsite.jobs` says what each kind does."""

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    kind = models.CharField(max_length=32)
    title = models.CharField(max_length=100)
    arguments = models.JSONField(default=dict)
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    then = models.TextField(help_text="The page to open once it is done")
    back = models.TextField(help_text="The page from which to try again")
    status = models.CharField(max_length=8, choices=Status, default=Status.QUEUED)
    step = models.TextField(blank=True)
    done = models.FloatField(default=0, help_text="From 0 to 1")
    message = models.TextField(blank=True, help_text="What it did, or why it failed")
    queued_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.title

    @property
    def is_open(self) -> bool:
        return self.status in (self.Status.QUEUED, self.Status.RUNNING)
