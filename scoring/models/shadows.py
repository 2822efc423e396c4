from django.db import models

from scoring.models.registry import ModelVersion
from scoring.models.runs import Run


class Shadow(models.Model):
    """A challenger's week. Both models' scores are in a Parquet file, unless it has an `error`."""

    run = models.OneToOneField(Run, models.CASCADE, related_name="shadow")
    model = models.ForeignKey(ModelVersion, models.PROTECT, related_name="shadows")
    share = models.FloatField(default=0, help_text="Of the accounts, and so of the list")
    tops = models.JSONField(default=dict, help_text="Overlap and make-up of the two models' tops")
    error = models.TextField(blank=True, help_text="Why it was kept out of this week")

    def __str__(self) -> str:
        return f"{self.model} in {self.run}"
