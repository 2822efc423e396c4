"""Reading what is new in a query's rows.

A pull leaves marks on the cursor column, at growing distances behind its newest value, each with
the number of rows below it. The next pull starts from the newest mark below which no rows have
been added. So a late row costs a longer pull, and is found however late it is.
"""

import re
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any, Literal

import sqlalchemy as sa
from pydantic import BaseModel

from accounts.core.errors import Refused

REACHES = (1, 5, 25)
"""How many look-backs behind the newest value each mark is."""


class Mark(BaseModel, frozen=True):
    kind: Literal["time", "text", "number"]
    value: str
    rows_below: int = 0

    @property
    def bound(self) -> Any:
        if self.kind == "time":
            return datetime.combine(date.fromisoformat(self.value), time())
        return int(self.value) if self.kind == "number" else self.value


def check_query(query: str) -> str:
    """The query without its closing semicolon, if it is one statement that reads."""
    query = query.strip().rstrip("; \t\r\n")
    opening = re.sub(r"--[^\n]*|/\*.*?\*/", " ", query, flags=re.S)
    if not re.match(r"[\s(]*(select|with)\b", opening, re.I) or ";" in query or "\0" in query:
        raise Refused("The query must be one SELECT, with no semicolon inside it.")
    return query


class Query:
    """A user's query, which only ever runs as a subquery of a SELECT."""

    def __init__(self, connection: sa.Connection, query: str) -> None:
        self.connection = connection
        escaped = check_query(query).replace(":", r"\:")
        self.rows = sa.text(f"(\n{escaped}\n) pulled")
        self.headers = tuple(connection.execute(self._select().where(sa.text("1 = 0"))).keys())

    def find_column(self, name: str) -> sa.ColumnClause[Any]:
        for header in sorted(self.headers, key=lambda header: header != name):
            if header.lower() == name.lower():
                return sa.column(header)
        raise Refused(
            f"The query has no column called {name}. Its columns are: {', '.join(self.headers)}."
        )

    def place_marks(self, cursor: str, look_back_days: int, today: date) -> list[Mark]:
        """Call before reading the rows: one that arrives in between is then only read twice."""
        newest = self.connection.scalar(self._select(sa.func.max(self.find_column(cursor))))
        if newest is None:
            return []
        marks = [_step_back(cursor, newest, look_back_days * reach, today) for reach in REACHES]
        counts = zip(marks, self._count_below(cursor, marks), strict=True)
        return [mark.model_copy(update={"rows_below": rows}) for mark, rows in counts]

    def find_start(self, cursor: str, marks: Sequence[Mark]) -> Mark | None:
        counts = zip(marks, self._count_below(cursor, marks) if marks else (), strict=True)
        return next((mark for mark, rows in counts if rows <= mark.rows_below), None)

    def stream(self, cursor: str, start: Mark | None, together: str = "") -> sa.Result[Any]:
        """The rows from `start` on, and all others that share their value of `together`."""
        wanted = self._select()
        if start:
            column = self.find_column(cursor)
            is_new = sa.or_(column >= start.bound, column.is_(None))
            if together:
                group = self.find_column(together)
                is_new = sa.or_(is_new, group.in_(self._select(group).where(is_new)))
            wanted = wanted.where(is_new)
        return self.connection.execute(wanted, execution_options={"stream_results": True})

    def _count_below(self, cursor: str, marks: Sequence[Mark]) -> list[int]:
        column = self.find_column(cursor)
        counts = (sa.func.count(sa.case((column < mark.bound, 1))) for mark in marks)
        return list(self.connection.execute(self._select(*counts)).one())

    def _select(self, *columns: Any) -> sa.Select[Any]:
        return sa.select(*columns or [sa.text("*")]).select_from(self.rows)


def _step_back(cursor: str, newest: Any, days: int, today: date) -> Mark:
    """A number is taken for Unix seconds. If it is a serial number, the counts still hold."""
    if isinstance(newest, int | float | Decimal):
        return Mark(kind="number", value=str(int(newest) - days * 86_400))
    try:
        day = date.fromisoformat(re.findall(r"^\d{4}-\d\d-\d\d", str(newest))[0])
    except (IndexError, ValueError):
        raise Refused(
            f"The column {cursor} cannot show which rows are new: it must hold times, "
            "text such as 2026-03-31, or rising numbers."
        ) from None
    # One row dated far ahead must not carry the marks past everything else.
    start = min(day, today) - timedelta(days)
    return Mark(kind="time" if isinstance(newest, date) else "text", value=start.isoformat())
