from accounts.models.audit import AuditEvent
from accounts.models.team import User


def record_event(
    user: User | None, action: str, detail: str = "", account_id: str | None = None
) -> None:
    """Add to the audit trail. `action` is a short past-tense phrase: "Changed settings"."""
    AuditEvent.objects.create(user=user, action=action, detail=detail, account_id=account_id)
