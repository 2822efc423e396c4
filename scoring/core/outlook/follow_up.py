"""Following each account-week for up to 12 weeks, until it leaves or can be seen no further."""

from datetime import timedelta
from pathlib import Path

import numpy as np
import pandas as pd

from accounts.core.calendar import WEEK, list_mondays
from scoring.core.calls import KEYS
from scoring.core.outlook import WEEKS
from scoring.core.panel.events import EventPanel

SQL = Path(__file__).parent / "sql"
MOST_WEEKS = 156


def read_follow_up(panel: EventPanel) -> pd.DataFrame:
    """The population of the weeks that training may use, and of the immature ones after them."""
    weeks = list_mondays(
        min(panel.list_training_weeks(), default=panel.labels_end), panel.labels_end - WEEK
    )
    rows = follow_rows(panel, panel.read_sample(weeks[-MOST_WEEKS:] or [panel.find_latest_week()]))
    # As in training: an export may leave out old cancellations, so its first weeks look loyal.
    first_loss = rows["week"][rows["label"] == 1].min()
    rows = rows if pd.isna(first_loss) else rows[rows["week"] >= first_loss]
    return rows[rows["at_risk"] > 0].reset_index(drop=True)


def follow_rows(panel: EventPanel, rows: pd.DataFrame) -> pd.DataFrame:
    """`rows` with `at_risk`, the whole weeks for which each was followed, from 0 to 12.

    `left_on` is the day it left, in the last of those weeks. It is blank for a censored row: one
    that stayed for as far as the data reaches, or whose end was involuntary.
    """
    ends = _read_lapses(panel, rows) if panel.kind == "orders" else _read_ends(panel, rows)
    days = (pd.Timestamp(find_last_known(panel)) - rows["week"]).dt.days
    if panel.kind == "orders":
        # A lapse under way on the Monday stands only once the whole window has passed in silence.
        days = (days + panel.settings.horizon_days).where(days >= 0, 0)
    seen = (days // 7).clip(0, WEEKS)
    left_on = np.maximum(ends["left_at"].dt.normalize(), rows["week"])
    whole_weeks = (left_on - rows["week"]).dt.days // 7
    has_ended = whole_weeks < seen
    at_risk = (whole_weeks + ends["voluntary"]).where(has_ended, seen).astype(int)
    return rows.assign(at_risk=at_risk, left_on=left_on.where(has_ended & ends["voluntary"]))


def find_last_known(panel: EventPanel) -> pd.Timestamp:
    """The day before which every leaver is known: a later one may yet come back in time."""
    settings = panel.settings
    wait = settings.horizon_days if panel.kind == "orders" else settings.grace_days
    return pd.Timestamp(panel.labels_end - timedelta(wait))


def read_starts(panel: EventPanel, rows: pd.DataFrame) -> pd.Series:
    """When each row's spell began or, for a shop, the customer's first Monday as a regular."""
    if panel.kind == "orders":
        return rows.groupby("account_id")["week"].transform("min")
    return _fetch_by_row(panel, rows, "spell_starts")["since"].dt.normalize()


def _read_ends(panel: EventPanel, rows: pd.DataFrame) -> pd.DataFrame:
    """By the label's own SQL, asked what was known 12 weeks on, or at the data's end."""
    weeks = [week.date() for week in rows["week"].drop_duplicates()] or [panel.as_of]
    wait = WEEKS * WEEK + timedelta(panel.settings.grace_days)
    known = [min(week + wait, panel.labels_end) for week in weeks]
    asked = {"week": weeks, "window_end": weeks, "matures": known, "mature": True}
    panel.engine.put("weeks", pd.DataFrame(asked))
    panel.engine.put("followed_rows", rows[KEYS])
    panel.prepare_days(weeks, only="followed_rows")
    ends = panel.fetch("subscription_population")[[*KEYS, "left_at", "voluntary"]].dropna()
    ends = rows[KEYS].merge(ends.astype({"account_id": "str"}), "left", on=KEYS)
    return ends.assign(voluntary=ends["voluntary"].fillna(False).astype(bool)).set_axis(rows.index)


def _read_lapses(panel: EventPanel, rows: pd.DataFrame) -> pd.DataFrame:
    return _fetch_by_row(panel, rows, "lapses").assign(voluntary=True)


def _fetch_by_row(panel: EventPanel, rows: pd.DataFrame, name: str) -> pd.DataFrame:
    panel.engine.put("followed_rows", rows[KEYS].assign(row_no=range(len(rows))))
    values = {"until": panel.labels_end, "horizon_days": panel.settings.horizon_days}
    found = panel.engine.fetch(SQL / f"{name}.sql", **values)
    return found.set_index("row_no").reindex(range(len(rows))).set_axis(rows.index)


def weigh_leavers(rows: pd.DataFrame, episodes: pd.DataFrame, save_rate: float) -> np.ndarray:
    """How many leavers each row stands for: more than one if it left inside a to-call episode."""
    leavers = rows[["account_id", "left_on"]].assign(place=range(len(rows))).dropna()
    pairs = leavers.merge(episodes[episodes["arm"] == "call"], on="account_id")
    inside = (pairs["week"] <= pairs["left_on"]) & (pairs["left_on"] < pairs["ends"])
    weights = np.ones(len(rows))
    weights[pairs["place"][inside]] = 1 / (1 - save_rate)
    return weights
