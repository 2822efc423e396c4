"""Running SQL files whose shape depends on the data, such as one select per column."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import duckdb

from accounts.core.engine import render_sql


def run_sql(
    db: duckdb.DuckDBPyConnection, file: Path, values: Mapping[str, Any]
) -> duckdb.DuckDBPyConnection:
    """Run a query, binding each `$name` from `values`."""
    return db.execute(*_prepare(file, values))


def scan_sql(
    db: duckdb.DuckDBPyConnection, file: Path, values: Mapping[str, Any]
) -> duckdb.DuckDBPyRelation:
    """A query whose rows are to be taken as Arrow."""
    query, bound = _prepare(file, values)
    return db.sql(query, params=bound)


def copy_sql(
    db: duckdb.DuckDBPyConnection, file: Path, values: Mapping[str, Any], into: Path
) -> None:
    """Write a query's rows, in their order, as Parquet."""
    query, bound = _prepare(file, values)
    db.execute(f"COPY ({query}\n) TO $into (FORMAT parquet)", bound | {"into": str(into)})


def _prepare(file: Path, values: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
    query = render_sql(file, **values)
    names = re.findall(r"(?<![\w'])\$([a-z]\w*)", query)
    return query, {name: _bind(values[name]) for name in set(names)}


def _bind(value: Any) -> Any:
    """A function stands for a value that is costly and seldom needed. A dict is bound as a map."""
    value = value() if callable(value) else value
    return {"key": list(value), "value": list(value.values())} if isinstance(value, dict) else value


def quote_text(text: object) -> str:
    """A literal, for views, which cannot bind values."""
    return "'" + str(text).replace("'", "''") + "'"


def quote_name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
