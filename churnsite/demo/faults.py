"""Breaking the demo's last week of data, and repairing it, to watch the gate at work."""

import pandas as pd
from django.conf import settings
from django.db import transaction

from accounts.core.errors import Refused
from accounts.core.progress import Progress, narrow_progress
from accounts.core.simulation import Company, Fault, damage
from accounts.core.simulation.book import Tables
from accounts.core.store import open_tables
from accounts.models.account import Account
from accounts.models.imports import Import
from accounts.models.team import User
from accounts.selectors.settings import read_settings
from accounts.selectors.store import read_store
from accounts.services.imports import import_frames, undo_import
from churnsite.weekly import remake_week
from scoring.models.queue import ListEntry
from scoring.models.runs import Run
from scoring.models.treatments import Treatment
from scoring.services.discarding import discard_list
from scoring.services.entries import summarise_entries


def replay_monday(fault_name: str, user: User, progress: Progress) -> str:
    """Live this Monday again with a feed stopped or, with no fault named, with all its data."""
    if not settings.DEMO:
        raise Refused("Faults can be tried only in the demo.")
    run = Run.objects.latest("week")
    fault = Fault(fault_name, run.week) if fault_name else None
    progress("Putting the clock back to Monday morning", 0)
    _forget_week(run, user)
    tables = {table: _take_back(table, user) for table in ("usage", "tickets")}
    regions = pd.DataFrame(
        Account.objects.values_list("id", "region"), columns=["account_id", "region"]
    )
    import_frames(damage(tables, fault, regions), imported_at=run.week, user=user)
    return remake_week(run.week, "", user, narrow_progress(progress, 0.3, 1))


def export_tables(company: Company, tables: Tables, fault: Fault | None) -> Tables:
    """A step's tables as a billing system that overwrites its leavers would export them."""
    if not fault or fault.name != "columns_rewritten":
        return tables
    today = {"accounts": company.list_accounts(), "subscriptions": company.list_subscriptions()}
    logs = {name: rows for name, rows in tables.items() if name != "subscription_changes"}
    return damage(logs | today, fault)


@transaction.atomic
def _forget_week(run: Run, user: User) -> None:
    if run.status == Run.Status.RELEASED:
        Treatment.objects.filter(called_on__gte=run.week).delete()
        run.entries.filter(kind=ListEntry.Kind.ADDED).delete()
        discard_list(run, "To try a fault in the demo", user)
        summarise_entries(ListEntry.objects.filter(closes__gt=run.week))


def _take_back(table: str, user: User) -> pd.DataFrame:
    """Undo the simulator's last import of `table`, and any after it, and return its rows."""
    imports = Import.objects.filter(table=table)
    original = imports.filter(imported_by=None).latest("id")
    for later in imports.filter(id__gte=original.pk, undone_at=None).order_by("-id"):
        undo_import(later.pk, user)
    with open_tables(read_store([original.pk]), read_settings()) as engine:
        return engine.connection.table(table).df()
