from typing import Any

from django.db.models import QuerySet

from monitoring.models.alerts import Alert


def read_open_alerts() -> QuerySet[Alert]:
    """Those that hold a list come first."""
    return Alert.objects.filter(resolved_at=None)


def describe_open_alerts() -> list[dict[str, Any]]:
    keys = ("kind", "slice", "message", "response", "holds", "week", "acknowledged_at")
    return [dict(alert) for alert in read_open_alerts().values(*keys)]
