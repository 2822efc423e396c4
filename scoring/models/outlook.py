from datetime import date

from django.db import models

from scoring.models.registry import ModelVersion
from scoring.models.runs import Snapshot


class OutlookFit(models.Model):
    """The hazard and downsizing models that go with a model, fitted on the data before `week`."""

    model = models.ForeignKey(ModelVersion, models.CASCADE, related_name="outlook_fits")
    week = models.DateField()
    document = models.TextField(help_text="An OutlookModel, as JSON")

    def __str__(self) -> str:
        return f"{self.model} as of {self.week}"


class Outlook(models.Model):
    """A week's look ahead. Each account's chances are in a Parquet file, named by the week."""

    snapshot = models.OneToOneField(Snapshot, models.CASCADE, related_name="outlook")
    shortage = models.TextField(blank=True, help_text="Why there are no weekly chances")
    usual = models.JSONField(default=dict, help_text="The population's mean of each chance")
    warning = models.JSONField(null=True, help_text="Recall and early-warning coverage")
    curves = models.JSONField(default=dict, help_text="Kaplan-Meier curves, by what groups them")

    def __str__(self) -> str:
        return f"Outlook for {self.snapshot}"

    @property
    def last_leaving_day(self) -> date | None:
        """The last day whose leavers `warning` counts."""
        return date.fromisoformat(self.warning["through"]) if self.warning else None
