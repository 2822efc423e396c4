"""One module a subject. Import models from their module."""

from scoring.models import queue, registry, runs, treatments

__all__ = ["queue", "registry", "runs", "treatments"]
