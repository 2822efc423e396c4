from django.db import models
from django.utils import timezone


class Incident(models.Model):
    """Days on which a table, or one slice of it, lacks its rows or holds broken ones."""

    table = models.CharField(max_length=32)
    dimension = models.CharField(max_length=16, blank=True, help_text="Blank: the whole table")
    value = models.TextField(blank=True)
    starts = models.DateField(help_text="The first bad day")
    ends = models.DateField(null=True, help_text="The first good day; blank while it is open")
    expected_rows = models.FloatField(default=0, help_text="In the bad days so far")
    found_rows = models.FloatField(default=0)
    message = models.TextField()
    opened_at = models.DateTimeField(default=timezone.now)
    repaired_at = models.DateTimeField(null=True, help_text="When the missing rows arrived")

    class Meta:
        ordering = ["-starts", "id"]

    def __str__(self) -> str:
        return self.message
