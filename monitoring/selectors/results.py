"""Stored readings, as pages and the diagnosis want them. Nothing here opens a file or a model."""

from datetime import date

from monitoring.core.result import Status
from monitoring.models.readings import Reading


def read_latest(monitor: str, slice: str = "") -> Reading | None:
    """The newest reading that is not still waiting for its labels."""
    known = Reading.objects.filter(monitor=monitor, slice=slice).exclude(status=Status.IMMATURE)
    return known.order_by("week").last()


def read_series(monitor: str, since: date = date.min) -> list[Reading]:
    return list(Reading.objects.filter(monitor=monitor, slice="", week__gte=since).order_by("week"))
