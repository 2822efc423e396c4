from django.db import models
from django.utils import timezone

from accounts.models.team import User


class SettingsVersion(models.Model):
    """The business settings that differ from their defaults. The newest row is in force."""

    values = models.JSONField()
    changed_at = models.DateTimeField(default=timezone.now)
    changed_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Settings {self.pk}"
