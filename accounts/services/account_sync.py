"""Keeping the Account rows in step with the store."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

from django.db import connection, transaction

from accounts.core.reading.sources import Connection
from accounts.core.settings import Settings
from accounts.core.sql import run_sql
from accounts.core.store import Store, create_views
from accounts.core.storing.batch import KEYS
from accounts.core.storing.views import SQL
from accounts.models.account import Account

_TEXTS = "name email owner region segment parent_id contact_name phone timezone".split()  # noqa: SIM905
_COLUMNS = ["id", *_TEXTS, "created_at", "do_not_call_imported"]
_BLANK = (*[""] * len(_TEXTS), None, False)
_CHUNK = 5000


@contextmanager
def sync_accounts(db: Connection, store: Store, settings: Settings) -> Iterator[None]:
    """Make the Account rows agree with `store`, in one transaction with the block.

    New accounts are added beforehand, a few thousand at a time, so that nobody waits on the
    database; nothing refers to them if the block never commits. An account that has left the
    store keeps its row, since calls may refer to it, and loses its imported details.
    """
    has_matches = create_views(db, store, settings, ["accounts"], convert_money=False)
    deciding = store.deciding_table
    keys = [b.spell_path(store.root, KEYS) for b in store.batches if b.table == deciding]
    values = {"keys": keys, "has_matches": has_matches, "columns": _COLUMNS}
    wanted = run_sql(db, SQL / "account_details.sql", values)
    known = {row[0]: hash(row[1:]) for row in _read_accounts()}
    changed = []
    while rows := wanted.fetchmany(_CHUNK):
        _write_accounts([row for row in rows if row[0] not in known])
        for row in rows:
            if known.pop(row[0], hash(row[1:])) != hash(row[1:]):
                changed.append(row)
    changed += [(key, *_BLANK) for key, details in known.items() if details != hash(_BLANK)]
    with transaction.atomic():
        _write_accounts(changed)
        if has_matches:
            _carry_requests(db)
        yield


def _read_accounts() -> Iterator[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT id, {', '.join(_TEXTS)}, CAST(created_at AS text), do_not_call_imported "
            f"FROM {Account._meta.db_table}"
        )
        while rows := cursor.fetchmany(_CHUNK):
            yield from rows


def _write_accounts(rows: list[tuple[Any, ...]]) -> None:
    """Plain SQL, which is many times faster here than building a model for each row."""
    if not rows:
        return
    updates = ", ".join(f"{name} = excluded.{name}" for name in _COLUMNS[1:])
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.executemany(
            f"INSERT INTO {Account._meta.db_table} ({', '.join(_COLUMNS)}, do_not_call_asked) "
            f"VALUES ({'%s, ' * len(_COLUMNS)}false) ON CONFLICT (id) DO UPDATE SET {updates}",
            rows,
        )


def _carry_requests(db: Connection) -> None:
    """A customer who asked not to be called under one key has asked under all of them."""
    asked = list(Account.objects.filter(do_not_call_asked=True).values_list("id", flat=True))
    query = "SELECT account_id FROM account_matches WHERE key IN (SELECT unnest(?::VARCHAR[]))"
    merged = (account_id for (account_id,) in db.execute(query, [asked]).fetchall())
    while chunk := list(islice(merged, 500)):
        Account.objects.filter(id__in=chunk).update(do_not_call_asked=True)
