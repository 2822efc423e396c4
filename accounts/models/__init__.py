"""One module a subject. Import models from their module."""

from accounts.models import account, audit, erased, imports, jobs, settings, sources, team, uploads

__all__ = [
    "account",
    "audit",
    "erased",
    "imports",
    "jobs",
    "settings",
    "sources",
    "team",
    "uploads",
]
