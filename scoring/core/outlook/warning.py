"""Recall and early warning: how many of those who left had been flagged, and how soon."""

from datetime import timedelta
from typing import Any

import pandas as pd

from scoring.core.validation.metrics import estimate_rate

LATEST, EARLIEST = timedelta(7), timedelta(21)
POOLED = timedelta(weeks=13)


def measure_warning(
    rows: pd.DataFrame, episodes: pd.DataFrame, until: pd.Timestamp
) -> dict[str, Any] | None:
    """Over the follow-up's leavers in the 13 weeks before `until`, both arms alike.

    Recall counts those who left inside an episode. Coverage counts those who were in one at some
    time from 21 to 7 days before. None until somebody has left three weeks after the first list.
    """
    if episodes.empty:
        return None
    until -= timedelta(until.weekday())  # Rows are followed for whole weeks.
    since = max(until - POOLED, episodes["week"].min() + EARLIEST)
    leavers = rows[(rows["left_on"] >= since) & (rows["left_on"] < until)].sort_values("week")
    leavers = leavers.drop_duplicates("account_id", keep="last")
    if leavers.empty:
        return None
    pairs = leavers[["account_id", "left_on"]].merge(episodes, on="account_id")
    left_on, opens, ends = pairs["left_on"], pairs["week"], pairs["ends"]
    found = {
        "recall": (opens <= left_on) & (left_on < ends),
        "coverage": (opens <= left_on - LATEST) & (left_on - EARLIEST < ends),
    }
    accounts, weights = leavers["account_id"], leavers["stands_for"].to_numpy()
    values = weights * leavers["value"].fillna(0).to_numpy()
    report: dict[str, Any] = {
        "since": f"{since:%Y-%m-%d}",
        "through": f"{until - timedelta(1):%Y-%m-%d}",
        "leavers": len(leavers),
        "estimated": bool((weights > 1).any()),
    }
    for name, matches in found.items():
        hits = accounts.isin(pairs["account_id"][matches]).to_numpy(float)
        report[name] = {
            "count": int(hits.sum()),
            "by_count": estimate_rate(hits, weights, accounts),
            "by_revenue": estimate_rate(hits, values, accounts),
        }
    return report
