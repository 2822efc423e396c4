"""Rows that are there twice: inside one file, and in overlapping imports."""

from collections import Counter
from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from accounts.core.reading.casting import Cast
from accounts.core.reading.sources import Connection, escape_glob
from accounts.core.sql import scan_sql
from accounts.core.storing.batch import HIDES, Batch
from accounts.core.tables import TABLES, Table

SQL = Path(__file__).with_name("sql")
EVENT_REACH = timedelta(days=35)
"""How far outside a usage file's own dates its event ids are looked for. This keeps the cost of
adding a week apart from the length of the history."""


def find_repeats(db: Connection, table: Table, cast: Cast) -> int:
    """Count the rows that repeat a key, and list their positions in the table `repeats`."""
    mapped = {field.name for field in cast.fields}
    if not table.key or table.repeats == "lines" or table.own_id not in {"", *mapped}:
        return 0
    values = {"table": table, "path": escape_glob(cast.path)}
    hashes, filled = np.empty(cast.rows, np.uint64), 0
    for part in scan_sql(db, SQL / "key_hashes.sql", values).to_arrow_reader():
        hashes[filled : filled + len(part)] = part.column(0).to_numpy()
        filled += len(part)
    hashes = hashes[:filled]
    hashes.sort()
    suspects = hashes[1:][hashes[1:] == hashes[:-1]]
    del hashes
    if not len(suspects):
        return 0
    db.register("suspects", pa.table({"hash": suspects}))
    repeats = scan_sql(db, SQL / "repeats.sql", values).to_arrow_table()
    db.register("repeats", repeats)
    return len(repeats)


def write_hides(db: Connection, root: Path, new: Batch, earlier: Sequence[Batch]) -> dict[int, int]:
    """Record which rows of the `earlier` batches `new` replaces, and count them per batch."""
    table = TABLES[new.table]
    if table.name == "accounts":  # Merged column by column when they are read.
        return {}
    key_reach = EVENT_REACH if table.name == "usage" else timedelta()
    key_is_dated = table.name == "usage" or (
        table.time in table.key and table.time in table.required
    )
    # Wall clocks that were set by different zones can be a day apart.
    slack = timedelta(days=2 * any(old.zone != new.zone for old in earlier))
    groups: dict[tuple[bool, tuple[str, ...]], list[Batch]] = {}
    for old in earlier:
        have_ids = not table.own_id or bool(old.rows_with_id and new.rows_with_id)
        by_key = bool(table.key) and have_ids
        by_key &= not key_is_dated or _overlap(old, new, key_reach + slack)
        lack_ids = old.rows_with_id < old.rows or new.rows_with_id < new.rows
        # An export that gains or loses a column still holds the same rows.
        shared = tuple(
            name for name in table.likeness if name in old.columns and name in new.columns
        )
        likeness = shared if lack_ids and _overlap(old, new, slack) else ()
        if by_key or likeness:
            groups.setdefault((by_key, likeness), []).append(old)
    counts: Counter[int] = Counter()
    found = []
    for (by_key, likeness), olds in groups.items():
        values = {
            "table": table,
            "tokens": [old.token for old in olds],
            "older": [old.spell_path(root) for old in olds],
            "newer": new.spell_path(root),
            **{"by_key": by_key, "key_is_dated": key_is_dated},
            **{"by_likeness": bool(likeness), "likeness": likeness},
        }
        if new.first and new.last:
            values |= {"like_from": new.first - slack, "like_to": new.last + slack}
            values |= {"key_from": new.first - slack - key_reach}
            values |= {"key_to": new.last + slack + key_reach}
        found.append(scan_sql(db, SQL / "hides.sql", values).to_arrow_table())
        for pair in found[-1]["token"].value_counts().to_pylist():
            counts[pair["values"]] += pair["counts"]
    if counts:
        pq.write_table(pa.concat_tables(found), new.locate(root) / HIDES)
    return dict(counts)


def _overlap(old: Batch, new: Batch, reach: timedelta) -> bool:
    if not (old.first and old.last and new.first and new.last):
        return False
    return old.first <= new.last + reach and new.first - reach <= old.last
