"""Estimators of each account's uplift: the fall in its chance of leaving if it is treated.

T and X: Künzel and others, 2019. R: Nie and Wager, 2021. Doubly robust: Kennedy, 2023. The forest
splits on the R-learner's residuals, as a generalised random forest does (Athey and others, 2019).
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel
from scipy.special import expit

from scoring.core.learners.threads import map_at_once
from scoring.core.learners.trees import Trees
from scoring.core.uplift.folds import FOLDS, Folds, Line, predict_line, predict_trees

LEARNERS = ("t", "x", "r", "dr", "forest", "rate", "linear")
FOREST_TREES = 30
"""For each fold; a new account is scored by all of them."""
# An effect is far weaker than the noise around it, so its trees are small.
EFFECT = {"objective": "l2", "num_leaves": 4, "learning_rate": 0.1, "lambda_l2": 100}


class Arm(BaseModel, frozen=True):
    """The chance of leaving in one arm: LightGBM and logistic regression, averaged in log-odds."""

    trees: Trees
    line: Line

    def predict(self, matrix: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return expit((predict_trees(self.trees, matrix) + predict_line(self.line, columns)) / 2)


class Member(BaseModel, frozen=True):
    """Every learner, fitted without one fold."""

    alone: Arm
    treated: Arm
    trees: dict[str, Trees]
    line: Line

    def predict(self, matrix: np.ndarray, columns: np.ndarray, names: Sequence[str]) -> np.ndarray:
        """A column for each of `names`, then one for the risk without treatment."""
        risk = self.alone.predict(matrix, columns)

        def predict_one(name: str) -> np.ndarray:
            if name == "t":
                return risk - self.treated.predict(matrix, columns)
            if name == "linear":
                return predict_line(self.line, cross_with_risk(columns, risk))
            return predict_trees(self.trees[name], matrix) * (risk if name == "rate" else 1)

        return np.column_stack([*map(predict_one, names), risk])


def fit_members(folds: Folds, rows: pd.DataFrame) -> tuple[list[Member], np.ndarray]:
    """A member for each fold, and each row's doubly robust measure of its own effect."""
    labels, treated, chance = (
        rows[name].to_numpy(float) for name in ("label", "treated", "chance")
    )

    def fit_arm(kept: np.ndarray) -> tuple[list[Arm], np.ndarray]:
        parts = zip(folds.boost(labels, 1.0 * kept), folds.fit_logistic(labels, kept), strict=True)
        arms = [Arm(trees=trees, line=line) for trees, line in parts]
        return arms, np.array([arm.predict(folds.matrix, folds.columns) for arm in arms])

    (alone, all_without), (called, all_with) = map_at_once(fit_arm, [treated == 0, treated == 1])
    unseen = folds.fold, np.arange(len(rows))
    without, with_call = all_without[unseen], all_with[unseen]
    effects = measure_effects(rows, without, with_call)
    surprise = treated - chance
    residuals = (chance * with_call + (1 - chance) * without - labels) / surprise
    # The X-learner takes its own fold's arms: the others have seen that fold's labels.
    imputed = np.where(treated, all_without - labels, labels - all_with)
    small = EFFECT | {"min_data_in_leaf": max(40, len(rows) // 200)}
    floored = np.maximum(without, 0.01)

    def fit_r_and_x() -> dict[str, list[Trees]]:
        r = folds.boost(residuals, surprise**2, **small)
        rounds = max(10, r[0].booster.num_trees())
        x = [folds.grow(at, imputed[at], surprise**2, rounds, **small) for at in range(FOLDS)]
        return {"r": r, "x": x}

    jobs: list[Callable[[], dict[str, Any]]] = [
        lambda: {"forest": [grow_forest(folds, at, residuals, surprise**2) for at in range(FOLDS)]},
        fit_r_and_x,
        lambda: {"dr": folds.boost(effects, chance * (1 - chance), **small | {"num_leaves": 2})},
        lambda: {"rate": folds.boost(residuals / floored, surprise**2 * floored**2, **small)},
        lambda: {
            "linear": folds.fit_lasso(
                cross_with_risk(folds.columns, without), residuals, surprise**2
            )
        },
    ]
    fitted = {
        name: one for found in map_at_once(lambda job: job(), jobs) for name, one in found.items()
    }
    lines = fitted.pop("linear")
    members = [
        Member(
            alone=alone[at],
            treated=called[at],
            trees={name: models[at] for name, models in fitted.items()},
            line=lines[at],
        )
        for at in range(FOLDS)
    ]
    return members, effects


def grow_forest(folds: Folds, fold: int, targets: np.ndarray, weights: np.ndarray) -> Trees:
    return folds.grow(
        fold,
        targets,
        weights,
        FOREST_TREES,
        objective="l2",
        boosting="rf",
        bagging_fraction=0.5,
        bagging_freq=1,
        feature_fraction_bynode=0.7,
        num_leaves=24,
        min_data_in_leaf=max(40, len(targets) // 200),
        lambda_l2=0,
        seed=fold,
    )


def measure_effects(rows: pd.DataFrame, without: Any, with_call: Any) -> np.ndarray:
    """Augmented inverse weighting: a noisy but unbiased measure of each row's own uplift.

    The two guesses at its chance of leaving only lessen the noise, however wrong they are.
    """
    labels, treated, chance = (
        rows[name].to_numpy(float) for name in ("label", "treated", "chance")
    )
    errors = np.where(treated, (with_call - labels) / chance, (labels - without) / (1 - chance))
    return without - with_call + errors


def cross_with_risk(columns: np.ndarray, risk: np.ndarray) -> np.ndarray:
    """Columns for a line in which a feature may move the uplift, the save rate or the odds."""
    risk = risk[:, None]
    return np.hstack([columns / 2, 2 * risk, 2 * risk * columns], dtype=float)
