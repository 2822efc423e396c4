"""Keyed lookups on a hot path, where building an ORM query costs ten times running it."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from django.db import connection
from django.db.models import QuerySet

KEY = "<the key>"


class Lookup:
    """A `values_list` query of one text key, compiled once. Values come back unconverted."""

    def __init__(self, build: Callable[[str], QuerySet[Any, Any]]) -> None:
        self.build = build

    @cached_property
    def compiled(self) -> tuple[str, tuple[Any, ...]]:
        return self.build(KEY).query.sql_with_params()

    def find(self, key: str) -> tuple[Any, ...] | None:
        sql, values = self.compiled
        with connection.cursor() as cursor:
            cursor.execute(sql, [key if value == KEY else value for value in values])
            rows = cursor.fetchall()
        return rows[0] if rows else None
