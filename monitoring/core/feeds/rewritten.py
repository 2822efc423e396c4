"""Naming the columns that a system overwrites when a customer cancels."""

from collections.abc import Collection, Sequence
from datetime import date

from accounts.core.engine import Engine
from monitoring.core.feeds.counts import SQL
from monitoring.core.result import Finding, Result, Status

FEWEST_LEAVERS = 20
MOST_LEAVERS, FEW_STAYERS = 0.7, 0.1


def find_rewritten(engine: Engine, customers: str) -> list[str]:
    """Undated columns in which most leavers hold one value that few who stay do."""
    own = ["plan", "seats", "mrr"] if customers == "subscriptions" else []
    values = engine.fetch(SQL / "undated_values.sql", customers=customers, own=own)
    totals = values.groupby("name")[["leavers", "stayers"]].transform("sum")
    is_telling = (
        (totals.min(axis=1) >= FEWEST_LEAVERS)
        & (values["leavers"] >= MOST_LEAVERS * totals["leavers"])
        & (values["stayers"] <= FEW_STAYERS * totals["stayers"])
    )
    return sorted(values["name"][is_telling])


def check_rewritten(
    week: date, names: Sequence[str], in_use: Collection[str] = ()
) -> tuple[list[Result], list[Finding]]:
    """`in_use` are the columns that `fixed_columns` lets into past weeks all the same."""
    if not names:
        return [], []
    listed = ", ".join(names)
    message = f"These columns give away who left, as if rewritten at cancellation: {listed}."
    response = "Nothing is needed: their rewritten values are kept out of the features."
    if trusted := [name for name in names if name in in_use]:
        response = f"Take {', '.join(trusted)} out of the fixed_columns setting, then train again."
    reading = Result("rewritten_columns", week, len(names), "", Status.WARN, message=message)
    return [reading], [Finding("columns_rewritten", message, response)]
