from dataclasses import fields
from datetime import date
from typing import Any

from django.db.models import Q

from monitoring.core.result import Result
from monitoring.models.readings import Reading

BY_SLICE = ("freshness", "row_count", "missing_rate", "psi", "composition")
"""Monitors with a reading for each slice or feature: some two hundred a week."""


def describe_readings(week: date, until: date | None = None) -> list[dict[str, Any]]:
    """Oldest first: `week`'s readings by slice, and every week's of the other monitors."""
    chosen = Reading.objects.filter(Q(week=week) | ~Q(monitor__in=BY_SLICE))
    rows = chosen.filter(week__lte=until or date.max).values(*(one.name for one in fields(Result)))
    return [dict(row) for row in rows if not row["detail"].get("hidden")]
