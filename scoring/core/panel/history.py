"""Features as they stood on earlier Mondays, for a model that reads them as a sequence."""

import re

import pandas as pd

from accounts.core.calendar import WEEK
from scoring.core.panel.base import Layout, Panel

STEPS = 8
"""This Monday and the seven before."""


def name_step(name: str, weeks_ago: int) -> str:
    return f"ago{weeks_ago}.{name}" if weeks_ago else name


def split_step(column: str) -> tuple[str, int]:
    """The feature, and how many weeks ago."""
    found = re.fullmatch(r"ago(\d+)\.(.+)", column)
    return (found[2], int(found[1])) if found else (column, 0)


def read_history(panel: Panel, rows: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    """Each of `layout.history` in each earlier step, on the index of `rows`."""
    names = list(layout.history)
    steps = [rows[["account_id"]].assign(week=rows["week"] - ago * WEEK) for ago in range(1, STEPS)]
    wanted = (
        pd.concat(steps).drop_duplicates().sort_values(["week", "account_id"], ignore_index=True)
    )
    known = panel.read_features(wanted, layout.model_copy(update={"history": ()}))
    known = (
        known.reindex(columns=names).astype("float32").set_axis(pd.MultiIndex.from_frame(wanted))
    )
    parts = [
        known.reindex(pd.MultiIndex.from_frame(step))
        .set_axis([name_step(name, ago) for name in names], axis=1)
        .set_axis(rows.index)
        for ago, step in enumerate(steps, 1)
    ]
    return pd.concat(parts, axis=1)
