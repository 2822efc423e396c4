from django.db import models

from scoring.models.runs import HoldoutAssignment, Run, Snapshot


class MatureWeek(models.Model):
    """A released week whose labels are fixed. Every account's is in a Parquet file."""

    run = models.OneToOneField(Run, models.CASCADE, related_name="mature")
    # Discarding a list keeps its run but deletes its snapshot, and these labels must go with it.
    snapshot = models.OneToOneField(Snapshot, models.CASCADE, related_name="+")
    definition = models.JSONField(help_text="The label's settings when the list was made")
    matured = models.DateField()
    matured_later = models.DateField(null=True, help_text="Set once the 90-day labels are fixed")

    class Meta:
        ordering = ["run__week"]

    def __str__(self) -> str:
        return str(self.run)


class Outcome(models.Model):
    """What became of one episode's account."""

    episode = models.OneToOneField(HoldoutAssignment, models.CASCADE, related_name="outcome")
    value = models.FloatField(null=True, help_text="Annual value when it was flagged")
    left = models.BooleanField()
    left_later = models.BooleanField(null=True, help_text="Within 90 days")

    def __str__(self) -> str:
        return f"{self.episode}: {'left' if self.left else 'stayed'}"
