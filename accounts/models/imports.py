from django.db import models
from django.utils import timezone

from accounts.models.team import User


class Import(models.Model):
    """One file's rows for one table, kept as Parquet. The data is the imports not undone.

    `batch`, `tally`, `mapping` and `given` hold the core's Batch, Tally and Mappings: the whole
    mapping that was used, and the part of it that a person gave, which is remembered.
    """

    table = models.CharField(max_length=32)
    name = models.TextField()
    imported_at = models.DateTimeField(default=timezone.now)
    imported_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    undone_at = models.DateTimeField(null=True)
    batch = models.JSONField()
    tally = models.JSONField()
    headers = models.JSONField()
    mapping = models.JSONField()
    given = models.JSONField(null=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.table} import {self.pk}"
