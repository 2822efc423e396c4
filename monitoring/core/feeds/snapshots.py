"""The freshness of a user's own `snapshots`, which come in dated batches or with no dates."""

from datetime import date

import numpy as np
import pandas as pd

from monitoring.core.feeds.feed import Feed, spell_day
from monitoring.core.result import Finding, Result, Status
from scoring.core.panel.base import Panel
from scoring.core.panel.table import TablePanel

FEWEST_BATCHES = 4


def check_snapshots(panel: Panel, week: date) -> tuple[list[Result], list[Finding]]:
    """Hold when a batch is overdue by the table's own cadence, or has under half its rows."""
    assert isinstance(panel, TablePanel)
    weeks = panel.rows["week"]
    sizes = weeks[weeks <= pd.Timestamp(week)].value_counts().sort_index()[-13:]
    if sizes.empty:
        return [], []
    feed, size, newest = Feed("snapshots"), int(sizes.iloc[-1]), sizes.index[-1].date()
    age = (week - newest).days if panel.data_end else None
    detail = {**vars(feed)}
    dated = {"last_day": str(newest) if panel.data_end else None}
    if age is None or len(sizes) < FEWEST_BATCHES:
        return [
            Result("freshness", week, age, str(feed), Status.UNKNOWN, detail=dated),
            Result("row_count", week, size, str(feed), Status.UNKNOWN, detail=detail),
        ], []
    # One batch of slack, since a table dated by each week's end is always a week behind.
    longest = float(np.max(np.diff(sizes.index).astype("m8[D]").astype(int)))
    earlier = sizes.iloc[:-1][-8:]
    usual, least = float(earlier.median()), float(earlier.min()) / 2
    is_steady = earlier.min() >= 0.7 * usual and usual >= 30
    late = cut = ""
    if age > longest:
        late = (
            f"The newest snapshots are from the week of {spell_day(newest)}, and a batch usually "
            f"comes every {longest:.0f} days or sooner."
        )
    if is_steady and size < least:
        cut = f"The newest snapshots have {size:,} rows, against a usual {usual:,.0f}."
    status = {True: Status.HOLD, False: Status.OK}
    results = [
        Result(
            "freshness",
            week,
            age,
            str(feed),
            status[bool(late)],
            upper_limit=longest,
            message=late,
            detail=dated,
        ),
        Result(
            "row_count",
            week,
            size,
            str(feed),
            status[bool(cut)],
            lower_limit=least,
            message=cut,
            detail=detail | {"usual": usual},
        ),
    ]
    response = "Import the whole of the newest batch: a held week is then scored again."
    message = f"{late} {cut}".strip()
    return results, [Finding("snapshots_missing", message, response, str(feed), True)] * bool(
        message
    )
