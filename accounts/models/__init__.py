"""One module a subject. Import models from their module."""

from accounts.models import account, audit, imports, settings, team

__all__ = ["account", "audit", "imports", "settings", "team"]
