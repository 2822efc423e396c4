"""How long a verdict on calling will take, and what the holdout costs, at each size of holdout."""

from typing import Any

import numpy as np

from monitoring.core.effect import FEWEST_LEAVERS, TUNED_WEEKS, Effect, widen
from scoring.core.policy import Policy

SHARES = (0.05, 0.1, 0.2, 0.3, 0.5)
MOST_WEEKS = 260
SETTING_ERROR = 0.1
"""How far off the team's own guess at the save rate is taken to be."""


def expect_save_rate(effect: Effect | None, guess: float) -> float:
    """The `save_rate` setting, moved towards the measured rate as the evidence grows."""
    if effect is None or not effect.started or not effect.held_rate:
        return guess
    trust = SETTING_ERROR**2 / (SETTING_ERROR**2 + (effect.error / effect.held_rate) ** 2)
    return float(np.clip(guess + trust * (effect.gap / effect.held_rate - guess), 0, 1))


def plan_holdouts(
    effect: Effect | None,
    churn: float,
    leaver_value: float | None,
    population: int,
    policy: Policy,
) -> dict[str, Any]:
    """A row for each holdout share, where `churn` of flagged accounts leave without a call."""
    saved = expect_save_rate(effect, policy.save_rate)
    rows = []
    for share in sorted({*SHARES, policy.holdout_share} - {0}):
        flagged = policy.model_copy(update={"holdout_share": share}).limit_flagged(population)
        lost = flagged * share * churn * saved
        rows.append(
            {
                "share": share,
                "is_current": share == policy.holdout_share,
                "held_out": round(flagged * share),
                "called": flagged - round(flagged * share),
                "weeks": count_weeks_to_verdict(effect, churn, saved, flagged, share),
                "accounts_lost": lost,
                "revenue_lost": leaver_value and lost * leaver_value,
            }
        )
    return {"save_rate": saved, "churn": churn, "sizes": rows}


def count_weeks_to_verdict(
    effect: Effect | None, churn: float, saved: float, flagged: int, share: float
) -> int | None:
    """More mature weeks until the interval is narrower than the expected effect: an even chance.

    None when it would take over five years.
    """
    weeks = np.arange(1, MOST_WEEKS + 1)
    mixed = churn * (1 - saved * (1 - share))
    spread = max(
        churn * (1 - churn) / share + churn * (1 - saved) * (1 - churn * (1 - saved)) / (1 - share),
        mixed * (1 - mixed) / (share * (1 - share)),
    )
    past = effect.held_size + effect.call_size if effect else 0
    total = past + weeks * flagged
    variance = ((past * effect.error if effect else 0) ** 2 + weeks * flagged * spread) / total**2
    draws = weeks * flagged + (effect.draws if effect else 0)
    margin = np.sqrt(variance) * widen(
        draws, effect.tuned_draws if effect else TUNED_WEEKS * flagged
    )
    enough = (margin < churn * saved) & (total * mixed >= FEWEST_LEAVERS)
    return int(weeks[enough.argmax()]) if enough.any() else None
