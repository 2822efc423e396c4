"""Holding a database's rows on disk, a batch at a time, as a source to import."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from accounts.core.reading.sources import Connection, Source, escape_glob, spell_cell

BATCH_CELLS = 500_000


def spool_rows(
    name: str, headers: tuple[str, ...], batches: Iterable[Sequence[Any]], scratch: Path
) -> Source | None:
    """None if there are no rows. A column keeps the database's type where Parquet has it."""
    paths = []
    filled: set[str] = set()
    for number, batch in enumerate(batches):
        columns = {f"c{n}": _pack(cells) for n, cells in enumerate(zip(*batch, strict=True))}
        # A batch of blanks says nothing of a column's type, so it is left to the others.
        typed = {key: cells for key, cells in columns.items() if cells.null_count < len(cells)}
        filled |= typed.keys()
        path = scratch / f"pulled-{number}"
        pq.write_table(pa.table(typed | {"blank": pa.nulls(len(batch), pa.string())}), path)
        paths.append(escape_glob(path))
    keys = (f"c{place}" for place in range(len(headers)))
    listed = ", ".join(key if key in filled else f"blank AS {key}" for key in keys)

    def scan(db: Connection) -> duckdb.DuckDBPyRelation:
        return db.read_parquet(paths, union_by_name=True, hive_partitioning=False).select(listed)

    return Source(name, headers, scan) if paths else None


def hash_rows(db: Connection, source: Source) -> str:
    """The same for the same rows, in any order."""
    source.scan(db).create_view("pulled")
    total = db.execute("SELECT count(*), sum(hash(pulled)) FROM pulled").fetchall()
    return repr((source.headers, total))


def _pack(cells: tuple[Any, ...]) -> pa.Array:
    first = next((cell for cell in cells if cell is not None), None)
    if isinstance(first, str | int | float | date | Decimal):
        with suppress(pa.ArrowException, OverflowError, TypeError):
            return pa.array(cells)
    return pa.array([None if cell is None else _spell(cell) for cell in cells], pa.string())


def _spell(cell: Any) -> str:
    return json.dumps(cell, default=str) if isinstance(cell, dict | list) else spell_cell(cell)
