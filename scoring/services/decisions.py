"""What people decide about an account or its reasons, apart from calls."""

from collections.abc import Mapping
from datetime import date

from django.db import transaction
from django.utils import timezone

from accounts.core.calendar import WEEK, find_monday
from accounts.core.errors import Refused
from accounts.models.account import Account
from accounts.models.audit import AuditEvent
from accounts.models.team import User
from accounts.services.audit import record_event
from scoring.models.queue import Context, ListEntry, MustCall, Play, Snooze, WrongReason
from scoring.selectors.queue import read_playbook

BARRED = "Marked do-not-call"


@transaction.atomic
def snooze_account(
    account: Account, until: date, reason: str, user: User, context: Context | None = None
) -> None:
    today = timezone.localdate()
    if not today < until <= today + WEEK * 53:
        raise Refused("Snooze until a day after today, and within a year.")
    values = {"until": until, "reason": reason, "user": user, "context": context}
    Snooze.objects.update_or_create(account=account, defaults=values)
    record_event(user, "Snoozed an account", f"Until {until}: {reason}", account.pk)


@transaction.atomic
def wake_account(account: Account, user: User) -> None:
    if Snooze.objects.filter(account=account).delete()[0]:
        record_event(user, "Ended a snooze", account_id=account.pk)


@transaction.atomic
def bar_account(account: Account, reason: str, user: User) -> None:
    """Mark an account do-not-call. No import clears this."""
    if Account.objects.filter(pk=account.pk, do_not_call_asked=False).update(
        do_not_call_asked=True
    ):
        record_event(user, BARRED, reason, account.pk)


@transaction.atomic
def unbar_account(account: Account, user: User) -> None:
    if account.do_not_call_imported:
        raise Refused("Your imported accounts say do-not-call. Change it there, and import again.")
    barred = AuditEvent.objects.filter(account=account, action=BARRED).last()
    if not user.is_manager and barred and barred.user_id != user.pk:
        raise Refused("Only a manager, or whoever marked it, can lift a do-not-call.")
    if Account.objects.filter(pk=account.pk, do_not_call_asked=True).update(
        do_not_call_asked=False
    ):
        record_event(user, "Lifted do-not-call", account_id=account.pk)


@transaction.atomic
def set_must_call(account: Account, reason: str, user: User) -> None:
    """A blank reason makes the account an ordinary one again."""
    if reason:
        values = {"reason": reason, "user": user, "until": None, "context": None}
        MustCall.objects.update_or_create(account=account, defaults=values)
        record_event(user, "Marked must-call", reason, account.pk)
    elif MustCall.objects.filter(account=account).delete()[0]:
        record_event(user, "Lifted must-call", account_id=account.pk)


@transaction.atomic
def add_context(
    account: Account, text: str, user: User, effect: str = "", until: date | None = None
) -> None:
    """A pin or a mute keeps the account out of later draws. An open episode keeps its arm."""
    context = Context.objects.create(account=account, text=text, user=user)
    record_event(user, "Added context", text, account.pk)
    if not effect:
        return
    today = timezone.localdate()
    if until is None or not today < until <= today + WEEK * 53:
        raise Refused(f"{effect.capitalize()} it until a day after today, and within a year.")
    if effect == Context.Effect.MUTE:
        snooze_account(account, until, text, user, context)
    else:
        _pin_account(context, until)


def _pin_account(context: Context, until: date) -> None:
    account, user = context.account, context.user
    if not user.is_manager:
        raise Refused("Only a manager can pin an account, since that takes it out of the draw.")
    if account.do_not_call:
        raise Refused("This account is marked do-not-call, so it cannot be pinned.")
    if MustCall.objects.filter(account=account, until=None).exists():
        raise Refused("This account is a must-call already. Add the context as a note.")
    next_list = find_monday(timezone.localdate()) + WEEK
    if until <= next_list:
        raise Refused(f"Pin it until after the next list, on {next_list}, or add it to this one.")
    wake_account(account, user)
    values = {"reason": context.text, "user": user, "until": until, "context": context}
    MustCall.objects.update_or_create(account=account, defaults=values)
    record_event(user, "Pinned an account", f"Until {until}: {context.text}", account.pk)


@transaction.atomic
def remove_context(context: Context, user: User) -> None:
    record_event(user, "Removed context", context.text, context.account_id)
    context.delete()


@transaction.atomic
def mark_reason(entry: ListEntry, position: int, is_wrong: bool, user: User) -> None:
    if position >= len(entry.reasons):
        raise Refused("That reason is not on this list.")
    text = entry.reasons[position]["text"]
    if not is_wrong:
        if entry.wrong_reasons.filter(position=position).delete()[0]:
            record_event(user, "Restored a reason", text, entry.account_id)
    elif WrongReason.objects.get_or_create(entry=entry, position=position, defaults={"user": user})[
        1
    ]:
        record_event(user, "Marked a reason wrong", text, entry.account_id)


@transaction.atomic
def change_playbook(actions: Mapping[str, str], user: User) -> None:
    """A blank action puts its group back to the default."""
    before = read_playbook()
    for group, action in actions.items():
        if not action:
            Play.objects.filter(group=group).delete()
        elif action != before.get(group):
            Play.objects.update_or_create(group=group, defaults={"action": action})
    for group, action in read_playbook().items():
        if action != before.get(group):
            record_event(user, "Changed the playbook", f"{group}: {action}")


def open_entry(entry: ListEntry, user: User) -> None:
    """Show colleagues, for the next minute, that `user` is on this entry."""
    ListEntry.objects.filter(opened_by=user).exclude(pk=entry.pk).update(
        opened_by=None, opened_at=None
    )
    ListEntry.objects.filter(pk=entry.pk).update(opened_by=user, opened_at=timezone.now())
