from django.db import models
from django.utils import timezone


class Import(models.Model):
    """One file's rows for one table, kept as Parquet. The data is the imports not undone."""

    table = models.CharField(max_length=32)
    imported_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.table} import {self.pk}"
