"""Weekly roll-ups of usage, kept between runs so that a Monday reads only new rows.

Each week is a Parquet file named by a hash of the query and of the imports that reach that week.
A late row changes the name, so only its week is rolled up again. The folder may be deleted.
"""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow.parquet as pq

from accounts.core.calendar import WEEK
from accounts.core.engine import Engine, render_sql
from accounts.core.reading.sources import escape_glob
from accounts.core.spark.store import SparkStore
from accounts.core.sql import quote_text
from accounts.core.store import Store

FIRST_MONDAY = date(1900, 1, 1)
ROWS_AT_ONCE = 20_000_000
KEPT_SECONDS = 15 * 86_400


def number_week(monday: date) -> int:
    """As the SQL numbers it."""
    return (monday - FIRST_MONDAY) // WEEK


def provide_roll_up(
    engine: Engine, store: Store, file: Path, mondays: Sequence[date], recipe: str, **values: Any
) -> None:
    """As `engine.build`, but only for the weeks of `mondays`.

    `recipe` names whatever else, beyond the query's text, decides those rows.
    """
    if isinstance(store, SparkStore):  # What is on the cluster can change without an import.
        engine.build(file, since=mondays[0], until=mondays[-1] + WEEK, **values)
        return
    engine.connection.execute(f"DROP VIEW IF EXISTS {file.stem}")
    folder = store.root / "rollups"
    folder.mkdir(exist_ok=True)
    query = render_sql(file, **values) + recipe
    paths = {
        monday: folder / f"{hashlib.sha256(f'{query}{monday}{stamp}'.encode()).hexdigest()}.parquet"
        for monday, stamp in zip(mondays, store.stamp_weeks(engine, "usage", mondays), strict=True)
    }
    missing = [monday for monday, path in paths.items() if not keep_file(path)]
    rows = sum(batch.rows for batch in store.batches if batch.table == "usage")
    for weeks in _group_runs(missing, max(1, len(mondays) * ROWS_AT_ONCE // rows)):
        engine.build(file, since=weeks[0], until=weeks[-1] + WEEK, **values)
        _write_weeks(engine, store, file.stem, {week: paths[week] for week in weeks})
    if missing:
        prune_files(folder)
    files = ", ".join(quote_text(escape_glob(path)) for path in paths.values())
    engine.connection.execute(f"CREATE VIEW {file.stem} AS FROM read_parquet([{files}])")


def keep_file(path: Path) -> bool:
    """Mark a file as still in use. False if it is missing or cut short."""
    try:
        pq.read_metadata(path)
        path.touch()
    except (OSError, ValueError):
        return False
    return True


def _group_runs(mondays: Sequence[date], most: int) -> list[list[date]]:
    runs: list[list[date]] = []
    for monday in mondays:
        if runs and runs[-1][-1] + WEEK == monday and len(runs[-1]) < most:
            runs[-1].append(monday)
        else:
            runs.append([monday])
    return runs


def _write_weeks(engine: Engine, store: Store, table: str, paths: dict[date, Path]) -> None:
    with TemporaryDirectory(dir=store.scratch) as drafts:
        for monday, path in paths.items():
            draft = Path(drafts, path.name)
            engine.connection.execute(
                f"COPY (FROM {table} WHERE week_no = $week_no) TO $path (FORMAT parquet)",
                {"week_no": number_week(monday) + 1, "path": str(draft)},
            )
            draft.replace(path)
    engine.connection.execute(f"DROP TABLE {table}")


def prune_files(folder: Path) -> None:
    with suppress(OSError):  # Another process may be pruning too.
        used = {path: path.stat().st_mtime for path in folder.iterdir()}
        oldest = max(used.values()) - KEPT_SECONDS
        for path in used:
            if used[path] < oldest:
                path.unlink()
