from django.db import models
from django.utils import timezone

from accounts.models.team import User


class Alert(models.Model):
    """A `Finding` that people were told of. It stays open until its cause is gone."""

    kind = models.CharField(max_length=64)
    slice = models.TextField(blank=True)
    message = models.TextField()
    response = models.TextField()
    holds = models.BooleanField(default=False)
    week = models.DateField(help_text="The first week in which it was found")
    last_week = models.DateField(help_text="The latest week in which it was found")
    raised_at = models.DateTimeField(default=timezone.now)
    acknowledged_at = models.DateTimeField(null=True)
    acknowledged_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    resolved_at = models.DateTimeField(null=True)
    resolved_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    sent_to = models.JSONField(default=list, help_text="A digest of each address that has it")

    class Meta:
        ordering = ["-holds", "-week", "id"]
        constraints = [
            models.UniqueConstraint(
                fields=["kind", "slice"], condition=models.Q(resolved_at=None), name="raised_once"
            )
        ]

    def __str__(self) -> str:
        return self.message

    @property
    def title(self) -> str:
        return self.kind.replace("_", " ").capitalize()
