"""One module a subject. Import models from their module."""

from scoring.models import activity, outlook, queue, registry, runs, shadows, treatments, uplift

__all__ = ["activity", "outlook", "queue", "registry", "runs", "shadows", "treatments", "uplift"]
