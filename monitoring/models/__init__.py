"""One module a subject. Import models from their module."""

from monitoring.models import alerts, incidents, readings

__all__ = ["alerts", "incidents", "readings"]
