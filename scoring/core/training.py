"""From a dataset to tested models and the report on them."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from accounts.core.errors import Refused
from accounts.core.progress import Progress, ignore_progress
from accounts.core.settings import Settings
from scoring.core.artifact import Artifact, Predictor
from scoring.core.dataset import Dataset
from scoring.core.features.columns import find_twins
from scoring.core.learners.calibration import Calibrator, choose_calibration, fit_calibrator
from scoring.core.learners.rule import Rule
from scoring.core.policy import Policy
from scoring.core.rule_choice import choose_rule
from scoring.core.validation import backtest, leakage
from scoring.core.validation.capacity import measure_capacity
from scoring.core.validation.crossfit import ALGORITHMS, Fitter, Models
from scoring.core.validation.metrics import estimate_precision
from scoring.core.validation.splits import Split, assign_folds

EXPLAINED_ROWS = 400


@dataclass(frozen=True)
class Training:
    artifacts: dict[str, Artifact]
    chosen: str
    report: dict[str, Any]


def train_models(
    dataset: Dataset,
    settings: Settings,
    families: Mapping[str, str],
    progress: Progress = ignore_progress,
) -> Training:
    """Audit, tune, choose, test and refit. With too little data, only the rule is returned."""
    progress("Looking for columns that give the answer away", 0)
    names, columns = screen_features(dataset, settings)
    rule = choose_rule(dataset, settings, names, columns)
    report: dict[str, Any] = {
        "kind": dataset.kind,
        "rule": rule,
        "shortage": dataset.shortage,
        "audit": {"columns": columns},
        "saved": asdict(dataset.saved),
        "outages": [outage.to_json() for outage in dataset.outages],
    }
    left_out = tuple(found["column"] for found in columns if found["why"])
    own = dataset.features[names].select_dtypes("number") if dataset.kind == "table" else None
    common: dict[str, Any] = {
        "kind": dataset.kind,
        "horizon_days": settings.horizon_days,
        "typical": {} if own is None else own.median().dropna().to_dict(),
        "twins": {} if own is None else find_twins(own),
        "left_out": left_out,
    }
    if dataset.split is None:
        stand_in = Artifact(
            predictor=Rule(expression=rule), calibrator=None, layout=dataset.layout, **common
        )
        return Training({"rule": stand_in.sign_contract(dataset.features)}, "rule", report)
    if not names:
        raise Refused("No column is left to learn from: each is constant or gives the answer away.")

    trainer = Trainer(dataset, dataset.split, Fitter(dataset, names, rule, dataset.split.folds))
    policy = Policy.from_settings(settings)
    progress("Choosing a model on the validation weeks", 0.05)
    chosen = trainer.choose(policy)
    progress("Scoring each feature group alone and left out", 0.45)
    report["audit"]["groups"] = leakage.audit_groups(trainer.fitter, dataset.split.validation)
    progress("Testing on weeks and accounts that were never used", 0.55)
    report |= trainer.test(policy, families)
    report["audit"]["model"] = trainer.audit(chosen)
    progress("Refitting on all weeks", 0.85)
    artifacts = {
        name: Artifact(**parts, **common).sign_contract(trainer.fitter.features)
        for name, parts in trainer.refit().items()
    }
    report["importance"] = measure_importance(artifacts[chosen].predictor, trainer.fitter)
    return Training(artifacts, chosen, report)


def screen_features(dataset: Dataset, settings: Settings) -> tuple[list[str], list[dict[str, Any]]]:
    """The features worth using, and the audit of those that the user vouches for."""
    if dataset.rows["label"].nunique() < 2:
        return dataset.names, []
    split = dataset.split
    kept = dataset.rows["weight"] > 0
    names = [name for name in dataset.names if dataset.features[name][kept].nunique(False) > 1]
    if split:
        kept &= dataset.rows["week"].isin(split.test.fit)
    vouched = [name for name in names if dataset.kind == "table" or name in settings.fixed_columns]
    columns = leakage.audit_columns(dataset.rows[kept], dataset.features[kept], vouched)
    if split and dataset.kind != "table":
        for found in columns:
            column = dataset.features[found["column"]]
            found["why"] = found["why"] or leakage.find_rewritten(dataset.rows, column)
    leaks = [found["column"] for found in columns if found["why"]]
    derived = {
        "seats": ("seats_change", "seat_use", "events_per_seat", "tickets_for_size"),
        "mrr": ("mrr_change",),
    }
    leaks += [name for leak in leaks for name in derived.get(leak, ()) if dataset.kind != "table"]
    return [name for name in names if name not in leaks], columns


class Trainer:
    """The three stages, in order: `choose`, `test`, `refit`."""

    def __init__(self, dataset: Dataset, split: Split, fitter: Fitter) -> None:
        self.dataset, self.split, self.fitter = dataset, split, fitter

    def choose(self, policy: Policy) -> str:
        stage = self.split.validation
        self.fitter.learn_wording(stage.fit)
        self.fold_models, self.tuning = self.fitter.tune(stage)
        self.scores = self.fitter.score_unseen(self.fold_models, stage.judge)
        rows = self.dataset.rows.loc[self.scores.index]
        if self.split.over_time and len(stage.judge) > 1:
            half = (rows["week"] < stage.judge[len(stage.judge) // 2]).to_numpy()
        else:
            half = assign_folds(rows["account_id"], 2) == 0
        chosen = backtest.choose_algorithm(rows, self.scores, backtest.count_places(rows, policy))
        self.calibrators = dict.fromkeys(ALGORITHMS, Calibrator())
        scores = self.scores[chosen].to_numpy()
        method = choose_calibration(rows, scores, half)
        self.calibrators[chosen] = fit_calibrator(
            method, scores, rows["label"].to_numpy(), rows["stands_for"].to_numpy()
        )
        self.chosen = chosen
        return chosen

    def test(self, policy: Policy, families: Mapping[str, str]) -> dict[str, Any]:
        split, replay, capacity = self.split, None, None
        if split.over_time:
            self.fitter.learn_wording(split.test.fit)
            models = self.fitter.fit_folds(split.test.fit, self.tuning)
            scores = self.fitter.score_unseen(models, [*split.warm_up, *split.test.judge])
            rows = self.dataset.rows.loc[scores.index]
            compared = {name: self.calibrators[name] for name in ("rule", self.chosen)}
            replay = backtest.replay_algorithms(rows, scores, compared, split, policy, families)
            capacity = self.measure_capacity(scores, policy)
            self.scores = scores[rows["week"].isin(split.test.judge)]
        rows = self.dataset.rows.loc[self.scores.index]
        places = backtest.count_places(rows, policy)
        return {
            "over_time": split.over_time,
            "validation_weeks": [f"{week:%Y-%m-%d}" for week in split.validation.judge],
            "test_weeks": [f"{week:%Y-%m-%d}" for week in split.test.judge],
            "test_leavers": rows["account_id"][rows["label"] == 1].nunique(),
            "places": places,
            "prevalence": estimate_precision(rows, np.ones(len(rows))),
            "models": backtest.judge_algorithms(rows, self.scores, self.calibrators, places),
            "replay": replay,
            "capacity": capacity or self.measure_capacity(self.scores, policy),
        }

    def measure_capacity(self, scores: pd.DataFrame, policy: Policy) -> dict[str, Any]:
        score = scores[self.chosen].to_numpy()
        risk = self.calibrators[self.chosen].apply(score)
        scored = self.dataset.rows.loc[scores.index].assign(score=score, risk=risk)
        return measure_capacity(scored, self.split.test.judge, policy)

    def audit(self, chosen: str) -> dict[str, Any]:
        rows, features = (
            frame.loc[self.scores.index] for frame in (self.dataset.rows, self.dataset.features)
        )
        return leakage.audit_model(rows, features, self.scores[chosen].to_numpy())

    def refit(self) -> dict[str, dict[str, Any]]:
        """Each algorithm's part of its artifact, fitted on all weeks."""
        weeks = list(self.dataset.rows["week"].drop_duplicates())
        self.fitter.learn_wording(weeks)
        [models] = self.fitter.fit([self.fitter.pick(weeks)], self.tuning)
        method = self.calibrators[self.chosen].method
        if self.split.over_time and method != "none":
            # The validation fit also holds the base rate's drift since the training weeks, which
            # the refitted model has already learnt. Only the method carries over.
            scores = self.fitter.score_unseen(self.fitter.fit_folds(weeks, self.tuning), weeks)
            unseen = scores.loc[self.fitter.rows.index, self.chosen].to_numpy()
            fitted = fit_calibrator(method, unseen, self.fitter.labels, self.fitter.weights)
            self.calibrators[self.chosen] = fitted
        folds: list[Models] = [] if self.split.over_time else self.fold_models
        return {
            name: {
                "predictor": models[name],
                "layout": self.fitter.layout,
                "newcomer_rule": None if name == "rule" else models["newcomers"],
                "calibrator": self.calibrators[name],
                "fold_predictors": tuple(fold[name] for fold in folds),
            }
            for name in ALGORITHMS
        }


def measure_importance(predictor: Predictor, fitter: Fitter) -> dict[str, float]:
    """Mean absolute SHAP value of each feature over a sample of the last week, largest first."""
    if isinstance(predictor, Rule):
        return {}
    weeks = fitter.dataset.rows["week"]
    latest = fitter.features[weeks == weeks.max()]
    sample: pd.DataFrame = latest.iloc[:: max(1, len(latest) // EXPLAINED_ROWS)]
    return predictor.explain(sample).abs().mean().sort_values(ascending=False).to_dict()
