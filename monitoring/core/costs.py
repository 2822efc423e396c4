"""What a list of each size is worth, and the cut-off that the cost of each mistake implies.

`capacity` is what `scoring.core.validation.capacity` stores: figures for an average week.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from accounts.core.settings import Settings


@dataclass(frozen=True)
class ListSize:
    calls: int
    hits: float
    """Accounts called that would have left."""
    saved: float
    """Their annual value, times the save rate."""
    cost: float

    @property
    def net(self) -> float:
        return self.saved - self.cost

    @property
    def precision(self) -> float:
        return self.hits / self.calls


@dataclass(frozen=True)
class Confusion:
    """Everyone at or above `cut_off` gets the offer."""

    cut_off: float
    caught: float
    wasted: float
    missed: float
    spared: float

    def cost(self, wasted: float, missed: float) -> float:
        return self.wasted * wasted + self.missed * missed


def value_sizes(capacity: Mapping[str, Any], settings: Settings) -> list[ListSize]:
    called = 1 - settings.holdout_share
    return [
        ListSize(
            calls=calls,
            hits=size["leavers"] * called,
            saved=size["revenue"] * called * settings.save_rate,
            cost=calls * settings.call_cost,
        )
        for size in capacity["sizes"]
        if (calls := round(size["flagged"] * called))
    ]


def choose_cut_off(wasted: float, missed: float) -> float:
    """The risk at which an offer and no offer cost the same on average."""
    return wasted / (wasted + missed)


def tabulate_cut_offs(by_risk: Mapping[str, list[float]]) -> list[Confusion]:
    """A confusion matrix for each stored step of risk, from 0 to 1."""
    accounts, leavers = by_risk["accounts"], by_risk["leavers"]
    stayers = [max(0, count - left) for count, left in zip(accounts, leavers, strict=True)]
    return [
        Confusion(
            cut_off=step / len(accounts),
            caught=sum(leavers[step:]),
            wasted=sum(stayers[step:]),
            missed=sum(leavers[:step]),
            spared=sum(stayers[:step]),
        )
        for step in range(len(accounts) + 1)
    ]
