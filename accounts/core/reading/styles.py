"""Deciding each column's date order and decimal mark from its values."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from itertools import product
from typing import Any

from accounts.core.errors import Refused
from accounts.core.reading.fields import SHARED_SIGNS, SIGNS, Field
from accounts.core.reading.names import list_currency_codes
from accounts.core.settings import Settings

Evidence = dict[str, Any]
"""`not WAY` is a value that cannot be read that way, and `doubt` one that reads two ways."""
_CLOCKS = ("", "%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%I:%M %p", "%I:%M:%S %p")
_ORDERS, _MARKS = ("dmy", "mdy", "ymd"), (".", ",")


def decide_ways(
    title: str, fields: Sequence[Field], evidence: dict[int, Evidence], settings: Settings
) -> None:
    """Set each field's `way`: by its own values, else the file's other columns, else a setting."""
    asked = [field for field in fields if field.slot in evidence]
    for field in asked:
        if field.is_feature and _is_text(evidence[field.slot]):
            field.style = "text"
    asked = [field for field in asked if field.style == "any"]
    possible = {field.slot: _list_possible(field, evidence[field.slot]) for field in asked}
    proven = {ways[0] for ways in possible.values() if len(ways) == 1}
    proven |= {"." for field in fields if field.style == "plain"}
    for field in asked:
        found, ways = evidence[field.slot], possible[field.slot]
        setting = settings.date_order if field.kind == "time" else settings.decimal_mark
        if field.kind != "time":
            field.units = _read_units(found["units"])
        if not ways and field.kind == "time":
            raise _refuse_mixture(title, field, found)
        if len(ways) <= 1:
            field.way = "".join(ways)
        elif not found["doubt"]:
            # Every way gives the same values. Only a date such as 01/01/2026 even needs one.
            field.is_open = field.kind == "time" and found["any"]
            field.way = ways[0] if field.is_open else ""
        elif len(agreed := proven.intersection(ways)) == 1:
            field.way, field.is_open = agreed.pop(), True
        elif setting in ways:
            field.way, field.is_open = setting, True
        elif field.kind == "whole" and found["fraction"]:
            field.way, field.is_open = "." if "," in found["doubt"]["text"] else ",", True
        elif field.is_feature and "." in found["doubt"]["text"]:
            field.way, field.is_open = ".", True
        else:
            raise _refuse_doubt(title, field, found["doubt"], ways)
        field.shortcut = _find_shortcut(field, found["commonest"])


def _find_shortcut(field: Field, example: str) -> str:
    if field.kind != "time":
        return max((unit for unit in field.units if unit in example), key=len)
    parts = {"dmy": "%d/%m/", "mdy": "%m/%d/"}.get(field.way)
    days = [parts + year for year in ("%Y", "%y")] if parts else []
    days = [day.replace("/", mark) for day in [*days, "%Y/%m/%d"] for mark in "/-."]
    for day, gap, clock, zone in product(days, (" ", "T", ", "), _CLOCKS, ("", "%z")):
        with suppress(ValueError):
            datetime.strptime(example, spelling := day + (clock and gap + clock + zone))
            return spelling
    return ""


def _is_text(found: Evidence) -> bool:
    units = {*SIGNS, *SHARED_SIGNS, *list_currency_codes(), "", None}
    return bool(found["unread"]) or not units.issuperset(found["units"] or ())


def _list_possible(field: Field, found: Evidence) -> list[str]:
    return [way for way in (_ORDERS if field.kind == "time" else _MARKS) if not found[f"not {way}"]]


def _read_units(units: list[str | None] | None) -> dict[str, str]:
    """The currency that each sign or code beside the amounts stands for, or "" if unclear."""
    seen = {unit for unit in units or () if unit}
    known = SIGNS | (SHARED_SIGNS if len(seen) > 1 else {})
    codes = list_currency_codes()
    return {"": ""} | {
        unit: unit if unit in codes else known.get(unit, "")
        for unit in sorted(seen)
        if unit in codes or not re.fullmatch("[A-Z]{3}", unit)
    }


def _locate(title: str, field: Field, example: dict[str, Any]) -> str:
    row = f", row {example['row']}" if example["row"] else ""
    return f"{title}{row}, column {field.header}"


def _refuse_mixture(title: str, field: Field, found: Evidence) -> Refused:
    return Refused(
        f"{_locate(title, field, found['not dmy'])}: {found['not dmy']['text']} cannot have the "
        f"day first, but {found['not mdy']['text']} cannot have the month first. "
        "Write all its dates in one order, best as 2026-03-31."
    )


def _refuse_doubt(title: str, field: Field, example: dict[str, Any], ways: list[str]) -> Refused:
    question, setting = (
        ("which part is the day and which the month", "date_order")
        if field.kind == "time"
        else ("whether that mark sets off decimals or thousands", "decimal_mark")
    )
    choices = " or ".join(f"`callsheet configure {setting}={way}`" for way in ways)
    return Refused(
        f"{_locate(title, field, example)}: {example['text']} can be read in two ways, and no "
        f"other value shows {question}. Set {setting} with {choices}, then import again."
    )
