from django.db.models import QuerySet

from monitoring.models.incidents import Incident


def read_gaps() -> QuerySet[Incident]:
    """Incidents whose rows are still missing, whether or not the feed has come back."""
    return Incident.objects.filter(repaired_at=None, dismissal="")


def read_open_incidents() -> QuerySet[Incident]:
    return read_gaps().filter(is_over=False)
