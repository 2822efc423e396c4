"""Sharing a budget between offers by Thompson sampling. It never looks at who is held out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
import pandas as pd

DRAWS = 400
EVEN_SHARE = 0.15
"""This much of every account's chance is spread evenly, so that no offer stops being measured."""
PRIOR_LEAVERS = 10
USUAL_RISK = 0.1
"""For a list that a rule ranks."""
PRICELESS = 1e9
"""Where accounts have no value, only the budget holds a dear offer back."""
FIRST_MONDAY = date(2024, 1, 1)


@dataclass(frozen=True)
class Allowance:
    """What may be spent this week at an even pace, and all that is left of the period's budget."""

    week: float = np.inf
    period: float = np.inf


def find_period(week: date, weeks: int) -> tuple[date, int]:
    """The first Monday of `week`'s budget period, and its weeks left, this one included."""
    passed = (week - FIRST_MONDAY).days // 7 % weeks
    return week - timedelta(weeks=passed), weeks - passed


def sample_save_rates(
    episodes: pd.DataFrame, names: Sequence[str], guess: float, random: np.random.Generator
) -> np.ndarray:
    """DRAWS rows of plausible save rates, a column for each offer.

    `episodes` have `arm`, `offer`, `offer_probability`, `risk` and `label`. An arm's leavers are
    Poisson, in proportion to its risk, with a gamma prior. Offers go to different accounts in
    different weeks, so rows are weighted by their inverse probability and count as fewer.
    """
    episodes = episodes[episodes["label"].notna()]
    typical = episodes["label"].mean() if len(episodes) else 0
    risk = episodes["risk"].fillna(typical)

    def sample(kept: pd.Series, weights: pd.Series, prior: float) -> np.ndarray:
        weights, expected = weights[kept], risk[kept]
        scale = (weights @ expected) / max(weights**2 @ expected, 1e-12)
        leavers, exposure = scale * weights @ episodes["label"][kept], scale * weights @ expected
        return random.gamma(PRIOR_LEAVERS * prior + leavers, 1 / (PRIOR_LEAVERS + exposure), DRAWS)

    held = episodes["arm"] == "holdout"
    alone = sample(held, pd.Series(1.0, episodes.index), 1)
    weights, prior = 1 / episodes["offer_probability"], max(1 - guess, 0.05)
    offered = [sample(~held & (episodes["offer"] == name), weights, prior) for name in names]
    return 1 - np.column_stack(offered) / alone[:, None]


def summarise_offers(episodes: pd.DataFrame, guess: float) -> dict[str, dict[str, float]]:
    """For each offer made: its mature episodes and leavers, and its save rate with an interval."""
    made = episodes[episodes["arm"] == "call"].groupby("offer")["label"].agg(["size", "sum"])
    if made.empty:
        return {}
    rates = sample_save_rates(episodes, list(made.index), guess, np.random.default_rng(0))
    low, value, high = np.quantile(rates, [0.025, 0.5, 0.975], axis=0)
    made = made.set_axis(["made", "leavers"], axis=1).assign(value=value, low=low, high=high)
    return made.to_dict("index")


def count_affordable(costs: Sequence[float], allowance: Allowance) -> float:
    """The most calls that the allowance covers, if each leans as far as it can to the cheapest."""
    prices = np.array(costs)
    chances = _mix_evenly(np.eye(len(prices))[[prices.argmin()]])
    mean, spread = _price(chances, prices)
    if not mean or np.isinf(allowance.week):
        return np.inf
    root = (np.sqrt(9 * spread**2 + 4 * mean * allowance.period) - 3 * spread) / (2 * mean)
    return np.floor(min(allowance.week / mean, root**2) + 1e-9)


def weigh_offers(
    stakes: np.ndarray,
    rates: np.ndarray,
    costs: Mapping[str, float],
    calls: int,
    allowance: Allowance,
) -> np.ndarray:
    """Each account's chance of each offer: the share of `rates` in which that offer nets most.

    `stakes` are risk times value. Costs count for more and more, until `calls` of these accounts
    are expected to fit the week's allowance, and fit the period's with three deviations to spare.
    """
    prices = np.array(list(costs.values()))
    # A long list is weighed at DRAWS sizes of stake, and each account takes the nearest above it.
    levels = np.unique(np.quantile(stakes, np.linspace(0, 1, DRAWS), method="higher"))
    level = np.searchsorted(levels, stakes).clip(max=len(levels) - 1)
    gains = np.maximum(levels, 1e-9)[:, None, None] * rates

    def weigh(dearness: float) -> np.ndarray:
        best = (gains - dearness * (prices - prices.min())).argmax(axis=2)
        return _mix_evenly(np.eye(len(prices))[best].mean(axis=1))[level]

    def fits(dearness: float) -> bool:
        mean, spread = _price(weigh(dearness), prices)
        spent = calls * mean
        return spent <= allowance.week and spent + 3 * spread * calls**0.5 <= allowance.period

    if fits(1):
        return weigh(1)
    low, high = 0.0, 30.0
    for _ in range(16):
        middle = (low + high) / 2
        low, high = (low, middle) if fits(np.exp(middle)) else (middle, high)
    return weigh(np.exp(high))


def draw_offers(
    flagged: pd.DataFrame,
    past: pd.DataFrame,
    costs: Mapping[str, float],
    guess: float,
    allowance: Allowance,
    week: date,
) -> pd.DataFrame:
    """An `offer` for each flagged account, its `cost`, and the `probabilities` of all the offers.

    Held-out accounts draw one too, which is never made. Only the number to call is looked at.
    """
    random, names = np.random.default_rng([week.toordinal(), 3]), list(costs)
    rates = sample_save_rates(past, names, guess, random)
    values = flagged["value"].fillna(flagged["value"].median()).fillna(PRICELESS)
    stakes = (flagged["risk"].fillna(USUAL_RISK) * values).to_numpy()
    chances = weigh_offers(stakes, rates, costs, int(np.sum(flagged["arm"] == "call")), allowance)
    offers = pd.Series(np.take(names, random.multinomial(1, chances).argmax(axis=1)), flagged.index)
    probabilities = pd.DataFrame(chances, columns=names).to_dict("records")
    return pd.DataFrame(
        {"offer": offers, "cost": offers.map(costs), "probabilities": probabilities}
    )


def _mix_evenly(chances: np.ndarray) -> np.ndarray:
    return (1 - EVEN_SHARE) * chances + EVEN_SHARE / chances.shape[1]


def _price(chances: np.ndarray, prices: np.ndarray) -> tuple[float, float]:
    """The mean and standard deviation of what one call costs."""
    shares = chances.mean(axis=0)
    mean = shares @ prices
    return float(mean), float(np.sqrt(shares @ (prices - mean) ** 2))
