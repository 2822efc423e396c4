"""A simulated year of lists: Thompson sampling against an even split of the same budget.

    python -m benchmarks.offers [COMPANIES] [DRAWS]

Each company's year is revealed once, and then listed DRAWS times with other luck. The true risk
ranks, and a label is known five weeks later. A saved account does not rejoin later lists.
"""

import sys
from datetime import date

import numpy as np
import pandas as pd

from accounts.core.calendar import WEEK
from accounts.core.settings import Settings
from accounts.core.simulation import Company, Shape
from monitoring.core.effect import estimate_effect
from scoring.core.policy import Policy, draft_list
from scoring.core.uplift.offers import Allowance, draw_offers

COSTS = {"call": 20.0, "review": 60.0, "discount": 100.0}
POLICY = Policy.from_settings(Settings())
WEEKS, PERIOD, LAG = 52, 13, 5
NO_PAST = pd.DataFrame(columns=["arm", "offer", "offer_probability", "risk", "label"], dtype=float)


def reveal_year(seed: int) -> list[pd.DataFrame]:
    company = Company(5000, seed, date(2025, 1, 6), Shape(usage=1))
    year = []
    for _ in range(WEEKS):
        company.advance()
        truths = {offer: company.reveal(offer=offer) for offer in COSTS}
        week = truths["call"].assign(score=0.0)
        for offer, truth in truths.items():
            week[f"label {offer}"] = truth["would_leave_if_called"].astype(float)
            week[f"uplift {offer}"] = truth["risk"] - truth["risk_if_called"]
        year.append(week)
    return year


def flag_year(year: list[pd.DataFrame], first: date) -> list[pd.DataFrame]:
    lists: list[pd.DataFrame] = []
    for number, week in enumerate(year):
        busy = {one: "in_episode" for past in lists[1 - LAG :] for one in past["account_id"]}
        draft = draft_list(week, first + number * WEEK, POLICY, busy, {})
        lists.append(draft[draft["arm"] != ""])
    return lists


def make_offers(
    lists: list[pd.DataFrame], first: date, costs: dict[str, float], adaptive: bool
) -> dict[str, float]:
    budget = PERIOD * POLICY.capacity * np.mean(list(costs.values()))
    random, made, left = np.random.default_rng(first.toordinal()), [], 0.0
    for number, flagged in enumerate(lists):
        left = budget if number % PERIOD == 0 else left
        offers, chances = random.choice(list(costs), len(flagged)), 1 / len(costs)
        if adaptive:
            past = pd.concat([NO_PAST, *made[: max(0, number + 1 - LAG)]], ignore_index=True)
            allowance = Allowance(left / (PERIOD - number % PERIOD), left)
            drawn = draw_offers(flagged, past, costs, 0.2, allowance, first + number * WEEK)
            offers = drawn["offer"].to_numpy()
            chances = [own[one] for own, one in zip(drawn["probabilities"], offers, strict=True)]
        place = np.arange(len(flagged)), pd.Index(costs).get_indexer(offers)
        called = flagged["arm"] == "call"
        week = flagged[["week", "arm", "probability", "risk", "value"]].assign(
            family=flagged["account_id"],
            offer=offers,
            offer_probability=chances,
            cost=called * pd.Series(offers).map(costs).to_numpy(),
            uplift=flagged.filter(like="uplift ").to_numpy()[place],
            label=np.where(
                called, flagged.filter(like="label ").to_numpy()[place], flagged["would_leave"]
            ),
        )
        left -= week["cost"].sum()
        made.append(week)
    episodes = pd.concat(made, ignore_index=True)
    called, effect = episodes[episodes["arm"] == "call"], estimate_effect(episodes)
    miss = abs(effect.gap - episodes["uplift"].mean())
    return {
        "accounts saved": called["uplift"].sum(),
        "net value": called["uplift"] @ called["value"] - called["cost"].sum(),
        "spent": called["cost"].sum(),
        "interval covers": miss <= effect.margin,
        "1.96 errors cover": miss <= 1.96 * effect.error,
    }


def main(companies: int = 3, draws: int = 7) -> None:
    found = {}
    for seed in range(companies):
        year = reveal_year(seed)
        for draw in range(seed * draws, (seed + 1) * draws):
            first = date(2025, 1, 6) + WEEKS * WEEK * draw
            lists = flag_year(year, first)
            for prices, costs in {"priced": COSTS, "free": dict.fromkeys(COSTS, 0.0)}.items():
                for split in ("adaptive", "even"):
                    found[prices, split, draw] = make_offers(lists, first, costs, split != "even")
    years = pd.DataFrame(found).T.astype(float).sort_index()
    print(years.groupby(level=[0, 1]).mean().round(2).T.to_string())
    net = years["net value"].unstack(level=1)
    print("Share of years in which adaptive offers netted more:")
    print((net["adaptive"] > net["even"]).groupby(level=0).mean().round(2).to_string())


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
