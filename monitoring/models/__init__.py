"""One module a subject. Import models from their module."""

from monitoring.models import alerts, incidents, outcomes, readings, studies

__all__ = ["alerts", "incidents", "outcomes", "readings", "studies"]
