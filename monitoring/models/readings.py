from django.db import models

from monitoring.core.result import Status


class Reading(models.Model):
    """A stored `Result`."""

    monitor = models.CharField(max_length=64)
    week = models.DateField(db_index=True)
    slice = models.TextField(blank=True)
    value = models.FloatField(null=True)
    status = models.CharField(max_length=16, choices=[(s.value, s.value) for s in Status])
    low = models.FloatField(null=True)
    high = models.FloatField(null=True)
    lower_limit = models.FloatField(null=True)
    upper_limit = models.FloatField(null=True)
    label_age_days = models.IntegerField(null=True)
    message = models.TextField(blank=True)
    detail = models.JSONField(default=dict)

    class Meta:
        ordering = ["week", "monitor", "slice"]
        constraints = [
            models.UniqueConstraint(fields=["monitor", "week", "slice"], name="one_reading_a_week")
        ]

    def __str__(self) -> str:
        return f"{self.monitor} {self.slice} {self.week}: {self.value}"
