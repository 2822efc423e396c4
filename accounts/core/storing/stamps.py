"""Telling which weeks of a table an import has left alone, so that work on them can be kept."""

import hashlib
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from pathlib import Path

from accounts.core.calendar import WEEK
from accounts.core.reading.sources import Connection
from accounts.core.sql import run_sql
from accounts.core.storing.batch import KEYS, Batch
from accounts.core.storing.views import SQL


def stamp_weeks(
    db: Connection, root: Path, batches: Sequence[Batch], mondays: Sequence[date]
) -> list[str]:
    zone = db.execute("SELECT current_setting('TimeZone')").fetchall()[0][0]
    matches = {}
    if batches and db.execute("FROM account_matches WHERE key <> account_id LIMIT 1").fetchall():
        keys = [batch.spell_path(root, KEYS) for batch in batches]
        matches = dict(run_sql(db, SQL / "match_stamps.sql", {"keys": keys}).fetchall())
    # Wall clocks that were set by different zones can be a day apart.
    slack = timedelta(days=2 * any(b.has_instants and b.zone != zone for b in batches))
    spans = [
        ((first - slack).date(), (last + slack).date(), (b.token, b.digest, matches.get(turn)))
        for turn, b in enumerate(batches)
        for first, last in _list_spans(b)
    ]
    touching = (
        [stamp for first, last, stamp in spans if first < monday + WEEK and last >= monday]
        for monday in mondays
    )
    return [hashlib.sha256(repr((zone, found)).encode()).hexdigest() for found in touching]


def _list_spans(batch: Batch) -> list[tuple[datetime, datetime]]:
    """The times of the batch's own rows, and of the rows that it replaces."""
    own = [(batch.first, batch.last)] if batch.first and batch.last else []
    return [*own, *batch.hidden_spans.values()]
