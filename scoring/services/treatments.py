"""Logging, correcting and undoing calls."""

import hashlib
from collections.abc import Mapping
from copy import copy
from datetime import date, datetime
from typing import Any

from django.db import transaction
from django.utils import timezone

from accounts.core.calendar import WEEK
from accounts.core.errors import Refused
from accounts.models.account import Account
from accounts.models.team import User
from accounts.services.audit import describe_changes, record_event
from scoring.models.queue import ListEntry
from scoring.models.treatments import Correction, Treatment
from scoring.selectors.queue import find_entry, read_current_week
from scoring.services.assignment import move_entry
from scoring.services.entries import pair_calls, summarise_entries
from scoring.services.holdout import warn_if_held_out


def log_call(call: Treatment, user: User, form_key: str) -> Treatment:
    """Save a new call. Sending the same form twice gives the first call back."""
    key = hashlib.sha256(f"{user.pk} {form_key} {call.result} {call.account_id}".encode())
    call.key, call.logged_by, call.caller = key.hexdigest(), user, call.caller or user
    _place_call(call, call.called_on or timezone.localdate())
    _check_call(call, user)
    with transaction.atomic():
        _lock_account(call)
        if first := Treatment.objects.filter(key=call.key).first():
            return first
        pooled = ListEntry.objects.filter(pk=call.entry_id or 0, assignee=None).first()
        if pooled and not call.inbound:
            call.took_entry = move_entry(pooled, call.caller, user)
        call.save()
        record_event(user, "Logged a call", f"{call} by {call.caller}", call.account_id)
        _settle(call)
    return call


def correct_call(call: Treatment, changes: Mapping[str, Any], user: User) -> None:
    """Change some fields of a call. Its history keeps what they were."""
    if call.imported:
        raise Refused("This call came from your CRM. Correct it there, and import it again.")
    before, after = call, copy(call)
    for name, value in changes.items():
        setattr(after, name, value)
    if after.called_on != before.called_on:
        after.entry = None
        _place_call(after, after.called_on)
    _check_call(after, user, before)
    with transaction.atomic():
        _lock_account(call)
        fields = [*changes, "called_at", "entry"] if "called_on" in changes else [*changes]
        stored = Treatment.objects.get(pk=call.pk)
        if stored.undone_at:
            raise Refused("This call has been undone. Copy your note, and log the call again.")
        after.save(update_fields=fields)
        call.refresh_from_db()
        derived = ("called_at", "entry")
        # Callers can read a call's history, but not the audit trail.
        if detail := describe_changes(stored, call, skip=(*derived, "breach_reason")):
            Correction.objects.create(treatment=call, user=user, detail=detail)
        if detail := describe_changes(stored, call, skip=derived):
            record_event(user, "Changed a call", detail, call.account_id)
        _settle(call)


@transaction.atomic
def undo_call(call: Treatment, user: User) -> None:
    if call.imported:
        raise Refused("This call came from your CRM. Remove it there, or undo its import.")
    _lock_account(call)
    if not Treatment.objects.filter(pk=call.pk, undone_at=None).update(undone_at=timezone.now()):
        return
    Correction.objects.create(treatment=call, user=user, detail="Undone")
    record_event(user, "Undid a call", str(call), call.account_id)
    _settle(call)
    untried = ListEntry.objects.filter(treatments=call, state=ListEntry.State.NEW)
    if call.took_entry and (taken := untried.filter(assignee=call.caller).first()):
        move_entry(taken, None, user)


def _lock_account(call: Treatment) -> None:
    Account.objects.select_for_update().get(pk=call.account_id)


def _place_call(call: Treatment, day: date) -> None:
    """Set when the call was made, and the entry that it answers."""
    now = timezone.localtime()
    call.called_on, call.called_at = day, datetime.combine(day, now.timetz())
    call.entry = call.entry or find_entry(call.account_id, day)


def _check_call(call: Treatment, user: User, before: Treatment | None = None) -> None:
    if call.called_on > timezone.localdate():
        raise Refused("A call cannot be dated in the future. Use a follow-up date for that.")
    is_redated = not (before and before.called_on == call.called_on)
    if is_redated and call.called_on < timezone.localdate() - WEEK * 53:
        raise Refused("That day is more than a year ago. Import older calls as a `calls` table.")
    if call.follow_up_on and not (before and before.follow_up_on == call.follow_up_on):
        if not call.called_on <= call.follow_up_on <= call.called_on + WEEK * 53:
            raise Refused("The follow-up must be on or after the call, and within a year of it.")
        if not (call.entry and call.entry.closes > (read_current_week() or date.min)):
            raise Refused("Only an account on the list can have a follow-up. A manager can add it.")
    is_same = before and (before.called_on, before.inbound) == (call.called_on, call.inbound)
    # A caller is never warned, as the warning would give the holdout away. Whoever put a held-out
    # account on the list was warned then.
    if user.is_manager and not (is_same or call.inbound or call.breach_reason or call.entry):
        warn_if_held_out(call.account_id, call.called_on, user)


def _settle(call: Treatment) -> None:
    pair_calls(Treatment.objects.filter(account=call.account_id))
    summarise_entries(ListEntry.objects.filter(account=call.account_id))
