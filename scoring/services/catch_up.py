"""Bringing what the pages show up to date with the imports. No list depends on it."""

import hashlib
from collections.abc import Iterable
from datetime import date
from typing import Any

from django.db import transaction
from filelock import FileLock

from accounts.core.settings import Settings
from accounts.core.store import Store, open_tables
from accounts.models.account import Account
from accounts.selectors.settings import read_settings, read_today
from accounts.selectors.store import read_store
from scoring.core.activity.digest import write_digest
from scoring.models.activity import Trouble
from scoring.models.queue import ListEntry
from scoring.selectors.activity import locate_digest
from scoring.services.crm import sync_calls
from scoring.services.entries import fill_usage

TROUBLE_FIELDS = ("account_id", "kind", "since", "ends", "amount", "currency")


def catch_up() -> None:
    """Quick unless the imports, the settings or the date have changed since it last ran."""
    digest = locate_digest()
    digest.parent.mkdir(exist_ok=True)
    with FileLock(digest.with_suffix(".lock")):
        store, settings = read_store(), read_settings()
        today, stamp = read_today(settings), digest.with_suffix(".stamp")
        basis = hashlib.sha256(repr((store.batches, settings, today)).encode()).hexdigest()
        is_current = digest.exists() and stamp.exists() and stamp.read_text() == basis
        if not is_current and (store.batches or stamp.exists()):
            sync_calls()
            _rebuild(store, settings, today)
            stamp.write_text(basis)
        fill_usage(ListEntry.objects.filter(usage__isnull=True))


def _rebuild(store: Store, settings: Settings, today: date) -> None:
    draft = locate_digest().with_suffix(".part")
    with open_tables(store, settings) as engine:
        troubles = write_digest(engine, store, settings, today, draft)
    draft.replace(locate_digest())
    for name in ("since", "ends"):
        troubles[name] = troubles[name].dt.date
    troubles = troubles.assign(
        currency=store.currency(settings), amount=troubles["amount"].round(2)
    )
    troubles = troubles[
        troubles["account_id"].isin(set(Account.objects.values_list("id", flat=True)))
    ]
    cells = troubles[list(TROUBLE_FIELDS)].astype(object)
    _replace_troubles(cells.where(cells.notna(), None).itertuples(index=False, name=None))


def _replace_troubles(rows: Iterable[tuple[Any, ...]]) -> None:
    """Write only the difference: nearly all are cancellations that were there yesterday."""
    stored = {row[1:]: row[0] for row in Trouble.objects.values_list("id", *TROUBLE_FIELDS)}
    wanted = set(rows)
    new = [Trouble(**dict(zip(TROUBLE_FIELDS, row, strict=True))) for row in wanted - stored.keys()]
    gone = [stored[row] for row in stored.keys() - wanted]
    for start in range(0, max(len(new), len(gone)), 2000):
        with transaction.atomic():
            Trouble.objects.filter(id__in=gone[start : start + 2000]).delete()
            Trouble.objects.bulk_create(new[start : start + 2000])
