from django.db.models import Field, Model

from accounts.models.audit import AuditEvent
from accounts.models.team import User


def record_event(
    user: User | None, action: str, detail: str = "", account_id: str | None = None
) -> None:
    """Add to the audit trail. `action` is a short past-tense phrase: "Changed settings"."""
    AuditEvent.objects.create(user=user, action=action, detail=detail, account_id=account_id)


def describe_changes(before: Model, after: Model, skip: tuple[str, ...] = ()) -> str:
    """Each field that differs, in words: "result: Voicemail to Reached"."""

    def show(row: Model, field: Field) -> str:
        value = getattr(row, field.name)
        return "blank" if value in ("", None) else str(dict(field.flatchoices).get(value, value))

    return "; ".join(
        f"{field.verbose_name}: {show(before, field)} to {show(after, field)}"
        for field in before._meta.fields
        if field.name not in ("password", *skip)
        and field.value_from_object(before) != field.value_from_object(after)
    )
