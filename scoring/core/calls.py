"""Calls change labels: a saved account looks loyal. This puts the saved leavers back.

An episodes frame has a row for each released episode, with EPISODE_COLUMNS. `probability` is the
chance of the arm that was drawn, and accounts with one `family` in one week shared a draw.
"""

from dataclasses import dataclass
from datetime import timedelta

import numpy as np
import pandas as pd

EPISODE_COLUMNS = ["account_id", "week", "ends", "arm", "probability", "family"]
KEYS = ["account_id", "week"]
FEWEST_WEEKS = 7
HIGHEST_SAVE_RATE = 0.5
WIDEST_ERROR = 0.15
"""The spread of a save rate about which nothing is known but its range."""


@dataclass(frozen=True)
class SaveRate:
    """The share of leavers that being on the list saves, with its standard error."""

    value: float = 0.0
    error: float = 0.0


def estimate_save_rate(episodes: pd.DataFrame) -> SaveRate:
    """One less the ratio of the arms' churn, over episodes with a `label`; by the delta method.

    It is 0 until seven weeks with a holdout have matured, and stays between 0 and a half.
    """
    drawn = episodes[episodes["label"].notna() & (episodes["probability"] < 1)]
    held = drawn["arm"] == "holdout"
    if drawn["week"].nunique() < FEWEST_WEEKS or held.all() or not drawn["label"][held].any():
        return SaveRate(0, WIDEST_ERROR)
    weights = 1 / drawn["probability"]
    weights /= weights.groupby(held).transform("sum")
    rates = (weights * drawn["label"]).groupby(held).sum()
    ratio = rates[False] / rates[True]
    pulls = weights * (drawn["label"] - held.map(rates)) * np.where(held, -ratio, 1) / rates[True]
    error = np.sqrt(np.sum(pulls.groupby([drawn["week"], drawn["family"]]).sum() ** 2))
    return SaveRate(
        float(np.clip(1 - ratio, 0, HIGHEST_SAVE_RATE)), float(min(error, WIDEST_ERROR))
    )


def undo_calls(
    rows: pd.DataFrame, episodes: pd.DataFrame, saved: SaveRate, horizon_days: int
) -> pd.DataFrame:
    """`rows` (whole populations, with labels) with how many accounts each `stands_for`.

    A leaver inside a to-call episode stands for 1 / (1 - s): itself and those who were saved.
    The saved are among the called stayers, who give up as much weight. `doubt` is the standard
    error that the save rate gives a leaver's weight, which is the same error for all of them.
    """
    if not saved.value and not saved.error:
        return rows.assign(stands_for=1.0, doubt=0.0)
    left = rows["label"].to_numpy() == 1
    called = find_called(rows, episodes, horizon_days)
    extra = saved.value / (1 - saved.value)
    given_up = min(0.9, extra * np.sum(called & left) / max(1, np.sum(called & ~left)))
    return rows.assign(
        stands_for=1 + called * np.where(left, extra, -given_up),
        doubt=(called & left) * saved.error / (1 - saved.value) ** 2,
    )


def find_called(rows: pd.DataFrame, episodes: pd.DataFrame, horizon_days: int) -> np.ndarray:
    """Whether a to-call episode could have changed each row's label.

    Either it opens inside the row's window, or it is open already and, for a leaver, still is in
    the last week before it left.
    """
    ours = rows[[*KEYS, "label"]].reset_index(drop=True)
    ours = ours[ours["account_id"].isin(episodes["account_id"])].sort_values(KEYS)
    spells = (
        (ours["account_id"] != ours["account_id"].shift())
        | (ours["label"] != 1)
        | (ours["label"].shift() != 1)
        | (ours["week"].diff() > timedelta(horizon_days))
    ).cumsum()
    ours["last_week"] = ours["week"].groupby(spells).transform("max")
    to_call = episodes[episodes["arm"] == "call"].rename(columns={"week": "opens"})
    pairs = ours.reset_index().merge(to_call[["account_id", "opens", "ends"]], on="account_id")
    opens_in_time = pairs["opens"] < pairs["week"] + timedelta(horizon_days)
    lasts = (pairs["opens"] >= pairs["week"]) | (pairs["last_week"] < pairs["ends"])
    called = np.zeros(len(rows), bool)
    called[pairs["index"][opens_in_time & lasts]] = True
    return called


def read_stands_for(rows: pd.DataFrame) -> np.ndarray:
    return rows["stands_for"].to_numpy() if "stands_for" in rows else np.ones(len(rows))


def count_churn(rows: pd.DataFrame) -> np.ndarray:
    """Each row's label as estimated without calls: 0, 1, or a little more for a called leaver."""
    return rows["label"].to_numpy() * read_stands_for(rows)
