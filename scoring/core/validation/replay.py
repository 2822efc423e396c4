"""Replaying the real policy over past weeks: the figure to promise."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd

from scoring.core.calls import count_churn
from scoring.core.policy import Policy, draft_list, exclude_episodes
from scoring.core.validation.metrics import estimate_precision


def replay_policy(
    scored: pd.DataFrame, policy: Policy, families: Mapping[str, str]
) -> pd.DataFrame:
    """The rows of `scored` that each week would have flagged, with their `arm`.

    `scored` holds whole populations: account_id, week, score, risk and value.
    """
    flagged: list[pd.DataFrame] = []
    for week, population in scored.groupby("week"):
        recent = [past for past in flagged if (past["week"] + policy.episode > week).any()]
        in_episode = {account for past in recent for account in past["account_id"]}
        exclusions = exclude_episodes(in_episode, families)
        draft = draft_list(population, week.date(), policy, exclusions, families)
        flagged.append(draft[draft["arm"] != ""])
    return pd.concat(flagged)


def judge_replay(flagged: pd.DataFrame, weeks: Collection[pd.Timestamp]) -> dict[str, Any]:
    """What the lists of `weeks` reached. Precision uses both arms, as the draw is blind to it."""
    flagged = flagged[flagged["week"].isin(weeks)]
    listed = flagged[flagged["arm"] == "call"]
    reached = count_leavers(listed)
    return {
        "precision": estimate_precision(flagged, np.ones(len(flagged))),
        "listed": len(listed),
        "leavers_reached": reached["leavers"],
        "revenue_reached": reached["revenue"],
    }


def count_leavers(rows: pd.DataFrame) -> dict[str, Any]:
    """The distinct `leavers` among `rows` and their annual `revenue`, without calls."""
    leavers = rows[rows["label"] == 1].drop_duplicates("account_id")
    counts = count_churn(leavers)
    return {"leavers": round(counts.sum()), "revenue": float((counts * leavers["value"]).sum())}
