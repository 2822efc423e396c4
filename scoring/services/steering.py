"""How uplift and a budget change what a week's list is drafted from."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import pandas as pd

from accounts.core.progress import Progress
from accounts.core.settings import parse_offers
from scoring.core.panel.base import Panel
from scoring.core.policy import Policy
from scoring.core.uplift.offers import count_affordable
from scoring.core.uplift.wording import describe_ranking
from scoring.core.week import ScoredWeek
from scoring.selectors.uplift import read_allowance
from scoring.services.uplift import expect_uplift, find_fit

Episodes = Callable[[], pd.DataFrame]
"""Gives the mature episodes, with their labels."""


@dataclass(frozen=True)
class Steering:
    scored: ScoredWeek
    policy: Policy
    notes: list[str] = field(default_factory=list)


def steer_week(
    panel: Panel, scored: ScoredWeek, episodes: Episodes, progress: Progress
) -> Steering:
    """The scores and the policy to draft from: with uplifts if they rank, and within the budget."""
    settings, notes = panel.settings, []
    if settings.rank_by == "uplift":
        progress("Learning whom a call changes", 0.78)
        fit = find_fit(panel, scored.features, scored.artifact, episodes())
        uplifts = expect_uplift(fit, scored.rows, scored.features, settings.save_rate)
        scored = replace(scored, rows=scored.rows.join(uplifts))
        notes += describe_ranking(fit, uplifts["uplift"].isna().mean())
    costs = list(parse_offers(settings.offers).values()) or [settings.call_cost]
    capacity = min(
        settings.capacity, count_affordable(costs, read_allowance(scored.week, settings))
    )
    if capacity < settings.capacity:
        notes.append(f"The budget covers {capacity:,.0f} of the usual {settings.capacity:,} calls.")
    changes = {"capacity": int(capacity), "call_cost": min(costs)}
    return Steering(scored, Policy.from_settings(settings).model_copy(update=changes), notes)
