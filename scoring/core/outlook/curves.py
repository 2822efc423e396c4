"""From weekly hazards to the chances that people read.

A rate is the cumulative hazard of one week, -log(1 - hazard), so rates add up over weeks.
"""

import numpy as np

from scoring.core.outlook import WEEKS

CARRIED = 0.5
"""How much of the stored risk's correction reaches the weeks after its window, on a log scale."""
STANDS_OUT = 1.5
"""Times the account's average week."""


def find_rates(log_odds: np.ndarray) -> np.ndarray:
    return np.logaddexp(0, np.clip(log_odds, -30, 30), dtype=np.float64)


def measure_exposure(horizon_days: int) -> np.ndarray:
    """How many of each week's rate the horizon spans. The last four stand in for later weeks."""
    exposure = np.clip(horizon_days / 7 - np.arange(WEEKS), 0, 1)
    exposure[-4:] += max(0, horizon_days / 7 - WEEKS) / 4
    return exposure


def anchor_rates(rates: np.ndarray, risks: np.ndarray, horizon_days: int) -> np.ndarray:
    """Scale each account's rates so that its chance of leaving within the horizon is its risk."""
    exposure = measure_exposure(horizon_days)
    scale = -np.log1p(-np.minimum(risks, 1 - 1e-9)) / (rates @ exposure)
    return rates * scale[:, None] ** np.where(exposure > 0, 1, CARRIED)


def spread_chances(rates: np.ndarray) -> np.ndarray:
    """The chance of leaving in each week: of lasting until it, and no longer."""
    return np.exp(rates - rates.cumsum(axis=1)) * -np.expm1(-rates)


def count_weeks_left(chances: np.ndarray) -> np.ndarray:
    """The first week whose chance stands out, or at the latest the median week of leaving.

    A monthly contract has three renewals in view, and a call must come before the first.
    """
    so_far = chances.cumsum(axis=1)
    total = so_far[:, -1:]
    return 1 + np.argmax((chances > STANDS_OUT * total / WEEKS) | (so_far >= total / 2), axis=1)
