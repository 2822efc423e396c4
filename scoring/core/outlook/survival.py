"""How long customers stay: Kaplan-Meier curves, with late entry and Greenwood's intervals."""

from typing import Any

import numpy as np
import pandas as pd

from scoring.core.outlook import MONTH_DAYS
from scoring.core.validation.metrics import Z

MONTHS = 36
FEWEST_AT_RISK = 20
MOST_CURVES = 5


def gather_spells(rows: pd.DataFrame) -> pd.DataFrame:
    """From the follow-up, with each row's `since`: a spell's `enters` and `exits` in its own days.

    It enters when first seen, so a customer from before the data counts only from that age on.
    """
    seen_until = rows["week"] + pd.to_timedelta(7 * rows["at_risk"], "D")
    spells = rows.assign(until=seen_until).groupby(["account_id", "since"], as_index=False)
    spells = spells.agg(first=("week", "min"), until=("until", "max"), left_on=("left_on", "min"))
    last_day = spells["left_on"].fillna(spells["until"] - pd.Timedelta(days=1))
    return spells[["account_id"]].assign(
        enters=(spells["first"] - spells["since"]).dt.days,
        exits=(last_day - spells["since"]).dt.days,
        left=spells["left_on"].notna(),
    )


def estimate_survival(spells: pd.DataFrame) -> dict[str, Any] | None:
    """The share still there after each month, for as long as enough accounts are followed.

    None if too few were followed from their first months: the curve would have no beginning.
    """
    days = np.arange(round(MONTHS * MONTH_DAYS) + 1)
    at_risk = np.searchsorted(np.sort(spells["enters"]), days, "right")
    at_risk -= np.searchsorted(np.sort(spells["exits"]), days, "left")
    leavers = np.bincount(spells["exits"][spells["left"]], minlength=len(days))[: len(days)]
    month_ends = np.round(np.arange(MONTHS + 1) * MONTH_DAYS).astype(int)
    enough = at_risk[month_ends[1:]] >= FEWEST_AT_RISK
    month_ends = month_ends[: 1 + np.cumprod(enough).sum()]
    if len(month_ends) < 3:
        return None
    staying = np.cumprod(1 - leavers / np.maximum(at_risk, 1))[month_ends]
    variance = np.cumsum(leavers / np.maximum(at_risk * (at_risk - leavers), 1))[month_ends]
    # On the log-log scale, which keeps the interval between 0 and 1.
    depth = -np.log(np.clip(staying, 1e-9, 1 - 1e-9))
    stretch = np.exp(Z * np.sqrt(variance) / depth)
    return {
        "accounts": spells["account_id"].nunique(),
        "leavers": int(spells["left"].sum()),
        "staying": staying.round(4).tolist(),
        "low": (staying**stretch).round(4).tolist(),
        "high": (staying ** (1 / stretch)).round(4).tolist(),
    }


def draw_curves(spells: pd.DataFrame, groups: pd.Series) -> list[dict[str, Any]]:
    """A curve for each of the largest groups. `groups` gives an account's, by its id."""
    names = spells["account_id"].map(groups[groups != ""])
    largest = names.value_counts().sort_index().nlargest(MOST_CURVES).index
    curves = {name: estimate_survival(spells[names == name]) for name in largest}
    return [{"name": name, **curve} for name, curve in curves.items() if curve]
