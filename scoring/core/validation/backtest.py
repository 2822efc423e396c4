"""Choosing among the algorithms on validation weeks, and judging them on the frozen test."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from scoring.core.calls import count_churn
from scoring.core.learners.calibration import Calibrator
from scoring.core.policy import Policy
from scoring.core.validation.metrics import (
    bin_reliability,
    compare_means,
    estimate_precision,
    measure_diagnostics,
    measure_losses,
    share_top,
)
from scoring.core.validation.replay import count_leavers, judge_replay, replay_policy
from scoring.core.validation.splits import Split


def count_places(rows: pd.DataFrame, policy: Policy) -> int:
    """The size of the top that is judged: the capacity, or what a small company may flag."""
    return min(policy.capacity, policy.limit_flagged(int(rows.groupby("week").size().median())))


def choose_algorithm(rows: pd.DataFrame, scores: pd.DataFrame, places: int) -> str:
    """The best precision in each week's top, and the simplest on a tie.

    A gap within its standard error is a tie. A few hundred places are a coarse measure, so log
    loss gets the chance to break a tie before simplicity does. Columns run from the simplest up.
    """
    labels, accounts = count_churn(rows), rows["account_id"]

    def keep_tied(merits: dict[str, np.ndarray]) -> list[str]:
        best = max(merits.values(), key=lambda merit: merit.mean())
        gaps = {name: compare_means(best, merit, accounts) for name, merit in merits.items()}
        return [name for name, (gap, error) in gaps.items() if gap <= error]

    tops = {name: share_top(rows["week"], scores[name].to_numpy(), places) for name in scores}
    tied = keep_tied({name: top * labels for name, top in tops.items()})
    fits = {name: -measure_losses(labels, expit(scores[name].to_numpy())) for name in tied}
    return keep_tied(fits)[0]


def judge_algorithms(
    rows: pd.DataFrame, scores: pd.DataFrame, calibrators: Mapping[str, Calibrator], places: int
) -> dict[str, Any]:
    labels = count_churn(rows)
    results = {}
    for name, calibrator in calibrators.items():
        score = scores[name].to_numpy()
        risks, top = calibrator.apply(score), share_top(rows["week"], score, places)
        results[name] = {
            "precision": estimate_precision(rows, top),
            "top_risk": float(np.average(risks, weights=top)),
            "calibration": calibrator.method,
            "reliability": bin_reliability(labels, risks).to_dict("records"),
            **measure_diagnostics(rows, risks),
        }
    return results


def replay_algorithms(
    rows: pd.DataFrame,
    scores: pd.DataFrame,
    calibrators: Mapping[str, Calibrator],
    split: Split,
    policy: Policy,
    families: Mapping[str, str],
) -> dict[str, Any]:
    """The real policy over the test weeks, each algorithm with its own episodes."""
    tested = rows[rows["week"].isin(split.test.judge)]
    results = {}
    for name, calibrator in calibrators.items():
        score = scores[name].to_numpy()
        scored = rows.assign(score=score, risk=calibrator.apply(score))
        results[name] = judge_replay(replay_policy(scored, policy, families), split.test.judge)
    return {**count_leavers(tested), "models": results}
