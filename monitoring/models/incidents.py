from datetime import date

from django.db import models
from django.utils import timezone

from accounts.models.team import User


class Incident(models.Model):
    """Days on which a table, or one slice of it, lacks its rows."""

    table = models.CharField(max_length=32)
    dimension = models.CharField(max_length=16, blank=True, help_text="Blank: the whole table")
    value = models.TextField(blank=True)
    starts = models.DateField(help_text="The first bad day")
    until = models.DateField(help_text="The day after the last one known to be bad")
    is_over = models.BooleanField(default=False, help_text="Rows arrive again, from `until` on")
    expected = models.FloatField(default=0, help_text="Active account-days due in the bad days")
    message = models.TextField()
    opened_at = models.DateTimeField(default=timezone.now)
    repaired_at = models.DateTimeField(null=True, help_text="When the missing rows arrived")
    dismissed_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    dismissal = models.TextField(blank=True, help_text="Why the silence is real, and no fault")

    class Meta:
        ordering = ["-starts", "id"]

    def __str__(self) -> str:
        return self.message

    @property
    def ends(self) -> date | None:
        return self.until if self.is_over else None
