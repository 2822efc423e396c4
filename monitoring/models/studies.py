from django.db import models
from django.utils import timezone

from scoring.models.runs import Snapshot


class Study(models.Model):
    """What the worker found after a list was released, as its page shows it."""

    class Kind(models.TextChoices):
        UPLIFT = "uplift"
        DRIVERS = "drivers"

    snapshot = models.ForeignKey(Snapshot, models.CASCADE, related_name="studies")
    kind = models.CharField(max_length=16, choices=Kind)
    report = models.JSONField()
    made_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["snapshot", "kind"], name="studied_once")]

    def __str__(self) -> str:
        return f"{self.kind}: {self.snapshot}"
