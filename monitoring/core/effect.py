"""The effect of calling: held-out less to-call churn, by the arm drawn and never by who answered.

Episodes are as `scoring.core.calls` describes them, with a `label` and an annual `value`.
"""

from dataclasses import asdict, dataclass
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from monitoring.core.result import Result, Status
from monitoring.core.spelling import spell_share

ALPHA = 0.05
TUNED_WEEKS = 26
"""The interval is tightest after this many lists of the first one's size."""
FEWEST_LEAVERS = 20
"""The sequence is asymptotic, so it does not start until the arms have lost this many together."""


@dataclass(frozen=True)
class Effect:
    """Shares of accounts, or of revenue. `size` is how much of either was in each arm."""

    held_rate: float
    call_rate: float
    held_size: float
    call_size: float
    error: float
    draws: int
    tuned_draws: int
    started: bool

    @property
    def gap(self) -> float:
        return self.held_rate - self.call_rate

    @property
    def margin(self) -> float:
        return self.error * float(widen(self.draws, self.tuned_draws))


def widen(draws: Any, tuned_draws: int) -> Any:
    """How many standard errors wide an interval must be to hold however often one looks.

    The asymptotic confidence sequence of Waudby-Smith and others (2024, arXiv 2103.06476), with
    their approximation of the rho squared that makes it tightest at `tuned_draws`.
    """
    rho_squared = (-2 * np.log(ALPHA) + np.log(1 - 2 * np.log(ALPHA))) / tuned_draws
    time = draws * rho_squared
    return np.sqrt(2 * (time + 1) / time * np.log(np.sqrt(time + 1) / ALPHA))


def estimate_effect(episodes: pd.DataFrame, by_revenue: bool = False) -> Effect | None:
    """Each arm's churn, weighted by its stored probability (Hájek). None with an empty arm.

    A family is one draw. A small arm that happens to lack a large leaver would understate its own
    variance, so the variance is at least what both arms' churn implies under the draw.
    """
    drawn = episodes[episodes["label"].notna() & (episodes["probability"] < 1)]
    held, labels = (drawn["arm"] == "holdout").to_numpy(), drawn["label"].to_numpy(float)
    sizes = drawn["value"].fillna(0).to_numpy(float) if by_revenue else np.ones(len(drawn))
    if not (sizes[held].sum() > 0 and sizes[~held].sum() > 0):
        return None
    chance = drawn["probability"].to_numpy()
    weights = sizes / chance
    weights /= np.where(held, weights[held].sum(), weights[~held].sum())
    held_rate, call_rate = weights[held] @ labels[held], weights[~held] @ labels[~held]
    draw = drawn.groupby(["week", "family"]).ngroup().to_numpy()
    own = weights * np.where(held, labels - held_rate, call_rate - labels)
    shared = sizes / sizes.sum() * (labels - np.average(labels, weights=sizes))
    shared /= np.sqrt(chance * (1 - chance))
    variance = max(np.sum(np.bincount(draw, pulls) ** 2) for pulls in (own, shared))
    first_list = drawn["family"][drawn["week"] == drawn["week"].min()].nunique()
    return Effect(
        held_rate=float(held_rate),
        call_rate=float(call_rate),
        held_size=float(sizes[held].sum()),
        call_size=float(sizes[~held].sum()),
        error=float(np.sqrt(variance)),
        draws=int(draw.max()) + 1,
        tuned_draws=TUNED_WEEKS * first_list,
        started=bool(labels.sum() >= FEWEST_LEAVERS and variance > 0),
    )


def read_effect(episodes: pd.DataFrame, week: date, days: int, monitor: str) -> list[Result]:
    """The effect over all lists up to `week`: `monitor` by count, and its twin by revenue."""
    so_far = episodes[(episodes["week"] <= pd.Timestamp(week)) & episodes["label"].notna()]
    drawn = so_far[so_far["probability"] < 1]
    leavers = drawn["label"].groupby(drawn["arm"]).sum()
    counts = {
        "days": days,
        "weeks": drawn["week"].nunique(),
        "held_leavers": int(leavers.get("holdout", 0)),
        "call_leavers": int(leavers.get("call", 0)),
    }
    return [
        _describe(estimate_effect(so_far, by_revenue), name, week, counts, unit)
        for name, by_revenue, unit in (
            (monitor, False, "accounts"),
            (f"{monitor}_revenue", True, "revenue"),
        )
    ]


def _describe(
    effect: Effect | None, monitor: str, week: date, counts: dict[str, int], unit: str
) -> Result:
    if effect is None:
        lacks = "Nobody was held out" if unit == "accounts" else "No held-out account has a value"
        message = f"{lacks}, so the effect of calling cannot be measured."
        return Result(monitor, week, None, status=Status.UNKNOWN, message=message, detail=counts)
    low, high = max(-1, effect.gap - effect.margin), min(1, effect.gap + effect.margin)
    verdict = "too_early"
    if effect.started and (low > 0 or high < 0):
        verdict = "helps" if low > 0 else "harms"
    opening = {
        "helps": "Calling works",
        "harms": "Calling does harm",
        "too_early": "Too early to tell",
    }
    return Result(
        monitor,
        week,
        effect.gap,
        status={"helps": Status.OK, "harms": Status.WARN}.get(verdict, Status.UNKNOWN),
        low=low if effect.started else None,
        high=high if effect.started else None,
        message=f"{opening[verdict]}: within {counts['days']} days {spell_share(effect.held_rate)} "
        f"of held-out {unit} left, against {spell_share(effect.call_rate)} on the call list.",
        detail={**counts, **asdict(effect), "verdict": verdict},
    )
