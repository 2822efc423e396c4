from django.db.models import QuerySet

from monitoring.core.feeds.feed import Feed, Gap
from monitoring.models.incidents import Incident


def read_gaps() -> QuerySet[Incident]:
    """Incidents whose rows are still missing, whether or not the feed has come back."""
    return Incident.objects.filter(repaired_at=None, dismissal="")


def read_open_incidents() -> QuerySet[Incident]:
    return read_gaps().filter(is_over=False)


def list_known_gaps() -> list[Gap]:
    """Every incident that is not repaired, as the checks take it."""
    return [
        Gap(
            Feed(one.table, one.dimension, one.value),
            *(one.starts, one.until, one.is_over, one.expected, one.message),
            id=one.pk,
            is_dismissed=bool(one.dismissal),
        )
        for one in Incident.objects.filter(repaired_at=None)
    ]
