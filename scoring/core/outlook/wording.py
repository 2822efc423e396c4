"""An outlook in sentences, the same on the command line and on a page."""

from collections.abc import Mapping
from datetime import date
from typing import Any


def describe_outlook(week: date, usual: Mapping[str, float], shortage: str) -> str:
    if shortage:
        return f"The week of {week} has no weekly chances. {shortage}"
    downsizing = usual.get("downsize_risk")
    return (
        f"Without calls, {usual['total']:.1%} of accounts are expected to leave in the 12 weeks "
        f"from {week}."
        + (f" The usual risk of downsizing is {downsizing:.1%}." if downsizing else "")
        + " See each account's with `callsheet export scores`."
    )


def describe_warning(warning: Mapping[str, Any] | None) -> str:
    if not warning:
        return (
            "Recall is counted once an account has left three weeks or more after the first list."
        )
    recall, coverage = (warning[name]["by_count"]["value"] for name in ("recall", "coverage"))
    return (
        f"Of {warning['leavers']:,} recent leaver{'s' * (warning['leavers'] != 1)}, {recall:.0%} "
        f"stood flagged when they left, and {coverage:.0%} did 7 to 21 days before"
        f"{' (estimated without calls)' * warning['estimated']}."
    )
