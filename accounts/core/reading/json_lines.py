"""Opening JSON Lines as a source. A nested value's header is its path, as in `properties.time`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import duckdb

from accounts.core.engine import open_engine, render_sql
from accounts.core.errors import Refused
from accounts.core.reading import limits
from accounts.core.reading.sources import Source, check_width, escape_glob
from accounts.core.sql import quote_text, run_sql

SQL = Path(__file__).with_name("sql")


def open_json_lines(name: str, path: Path, scratch: Path) -> Source:
    """`path` holds UTF-8 with no byte-order mark."""
    values: dict[str, Any] = {"path": escape_glob(path), "max_line": limits.MAX_LINE_BYTES}
    has_fractions: dict[tuple[str, ...], bool] = {}
    try:
        with open_engine(scratch, "UTC") as engine:
            shapes = run_sql(engine.connection, SQL / "json_shapes.sql", values)
            while found := shapes.fetchone():
                if not isinstance(shape := json.loads(found[0]), dict):
                    raise Refused(f"{name} has a line that is not a JSON object. Remove it.")
                for keys, kind in _list_leaves(shape, ()):
                    has_fractions[keys] = has_fractions.get(keys, False) or kind == "DOUBLE"
                check_width(name, len(has_fractions))
    except (duckdb.InvalidInputException, RecursionError):
        raise Refused(
            f"{name}{_locate_fault(path)}: this is not one JSON object on one line of at most "
            f"{limits.MAX_LINE_BYTES >> 20} MB. Correct it, or export the file again as JSON Lines."
        ) from None
    columns = sorted(has_fractions)
    escaped = ([key.replace("~", "~0").replace("/", "~1") for key in keys] for keys in columns)
    values["pointers"] = [quote_text("/" + "/".join(keys)) for keys in escaped]
    values["path_text"] = quote_text(values["path"])
    values["has_fractions"] = [has_fractions[keys] for keys in columns]
    headers = tuple(".".join(keys) for keys in columns)
    query = render_sql(SQL / "json_cells.sql", **values)
    return Source(name, headers, lambda db: db.sql(query))


def _locate_fault(path: Path) -> str:
    """DuckDB's own line number is only approximate."""
    with path.open("rb") as file:
        for number, line in enumerate(iter(lambda: file.readline(limits.MAX_LINE_BYTES), b""), 1):
            try:
                json.loads(line.strip() or "{}")
            except (ValueError, RecursionError):
                return f", row {number}"
    return ""


def _list_leaves(
    shape: dict[str, Any], above: tuple[str, ...]
) -> Iterator[tuple[tuple[str, ...], Any]]:
    for key, kind in shape.items():
        if isinstance(kind, dict):
            yield from _list_leaves(kind, (*above, key))
        else:
            yield (*above, key), kind
