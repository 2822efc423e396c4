"""Reading a few accounts' rows from the digest. This loads no data-frame library."""

from collections.abc import Sequence
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any

import duckdb

from accounts.core.calendar import WEEK


@cache
def _connect() -> duckdb.DuckDBPyConnection:
    config: dict[str, Any] = {"autoinstall_known_extensions": False, "threads": 1}
    return duckdb.connect(config=config | {"enable_external_file_cache": False})


def read_digest(path: Path, account_ids: Sequence[str], *columns: str) -> dict[str, dict[str, Any]]:
    """By account id. It is only a cache, so a file that is missing or damaged reads as empty."""
    if not account_ids or not path.exists():
        return {}
    is_wanted = duckdb.ColumnExpression("account_id").isin(
        *map(duckdb.ConstantExpression, account_ids)
    )
    with _connect().cursor() as cursor:
        try:
            rows = cursor.read_parquet(str(path)).filter(is_wanted)
            rows = rows.select("account_id", *columns) if columns else rows
            return {row[0]: dict(zip(rows.columns, row, strict=True)) for row in rows.fetchall()}
        except duckdb.Error:
            return {}


def spread_weeks(row: dict[str, Any], until: date, count: int) -> list[tuple[date, float]]:
    """Totals for the `count` weeks before the Monday `until`, less any that the data lacks."""
    if not row.get("weeks"):
        return []
    totals = {one["week"]: one["total"] for one in row["weeks"]}
    mondays = [until - WEEK * n for n in range(count, 0, -1)]
    return [
        (day, totals.get(day, 0)) for day in mondays if row["first_week"] <= day <= row["last_week"]
    ]


def read_largest(path: Path, column: str, count: int) -> list[str]:
    """The ids of the accounts with the most in `column`, read as the digest is."""
    with _connect().cursor() as cursor:
        try:
            rows = cursor.read_parquet(str(path)).sort(duckdb.ColumnExpression(column).desc())
            return [row[0] for row in rows.limit(count).select("account_id").fetchall()]
        except duckdb.Error:
            return []
