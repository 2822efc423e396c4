"""Training the transformer, and testing it on the weeks and folds of the ordinary models."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any

import numpy as np
import pandas as pd

from accounts.core.errors import Refused
from accounts.core.progress import Progress, ignore_progress
from scoring.core.artifact import Artifact
from scoring.core.dataset import Dataset
from scoring.core.features import describe_feature
from scoring.core.learners.calibration import Calibrator
from scoring.core.learners.encoding import Encoder
from scoring.core.learners.linear import Design
from scoring.core.neural.transformer import Transformer
from scoring.core.outlook import WEEKS
from scoring.core.outlook.follow_up import follow_rows
from scoring.core.panel.events import EventPanel
from scoring.core.panel.history import STEPS, name_step, read_history
from scoring.core.policy import Policy
from scoring.core.training import EXPLAINED_ROWS, Training, screen_features
from scoring.core.validation import backtest, leakage
from scoring.core.validation.capacity import measure_capacity
from scoring.core.validation.crossfit import blank_at_random, weigh_recent
from scoring.core.validation.splits import assign_folds

NAME = "transformer"
STEP_FEATURES = 16
MOST_ROWS = 12_000
"""Of those that left, and of those that did not."""
FIXED_GROUPS = ("contract",)
"""Their earlier values follow from today's."""


def train_transformer(
    panel: EventPanel,
    dataset: Dataset,
    ordinary: Training,
    families: Mapping[str, str],
    progress: Progress = ignore_progress,
) -> Training:
    """The transformer alone, with the `ordinary` models' report and its own figures added."""
    split, settings = dataset.split, panel.settings
    if split is None:
        raise Refused(f"There is too little to test a transformer on. {dataset.shortage}.")
    progress("Reading eight weeks of each account's features", 0)
    names, _ = screen_features(dataset, settings)
    history = choose_history(dataset, names)
    layout = dataset.layout.model_copy(update={"history": history})
    fit = draw_rows(follow_rows(panel, dataset.rows[dataset.rows["weight"] > 0]))
    judged = dataset.rows[dataset.rows["week"].isin([*split.warm_up, *split.test.judge])]
    used = dataset.rows.loc[fit.index.union(judged.index)]
    features = dataset.features.loc[used.index].join(read_history(panel, used, layout))

    def fit_on(rows: pd.DataFrame) -> Transformer:
        return fit_transformer(
            rows, features.loc[rows.index], names, history, settings.horizon_days
        )

    wait = panel.days_to_mature - settings.horizon_days
    before = censor(fit[fit["week"].isin(split.test.fit)], split.test.judge[0] - timedelta(wait))
    scores = pd.DataFrame(np.nan, judged.index, [NAME])
    for fold in range(split.folds):
        progress("Testing the transformer on later weeks and unseen accounts", 0.2 + 0.18 * fold)
        model = fit_on(before[assign_folds(before["account_id"], split.folds) != fold])
        own = judged.index[assign_folds(judged["account_id"], split.folds) == fold]
        scores.loc[own, NAME] = model.predict(features.loc[own])
    report = report_test(dataset, ordinary, scores, Policy.from_settings(settings), families)

    progress("Refitting the transformer on all weeks", 0.75)
    model = fit_on(fit)
    latest = features.loc[judged.index[judged["week"] == judged["week"].max()]]
    effects = model.explain(latest.iloc[:: max(1, len(latest) // EXPLAINED_ROWS)])
    report["importance"] = effects.abs().mean().sort_values(ascending=False).to_dict()
    artifact = Artifact(
        kind=dataset.kind,
        horizon_days=settings.horizon_days,
        layout=layout,
        predictor=model,
        calibrator=Calibrator(),
        left_out=ordinary.artifacts[ordinary.chosen].left_out,
    )
    return Training({NAME: artifact.sign_contract(features)}, NAME, report)


def choose_history(dataset: Dataset, names: Sequence[str]) -> tuple[str, ...]:
    """The numbers that best rank the first training weeks alone, less near copies of each other."""
    assert dataset.split
    rows = dataset.rows[dataset.rows["week"].isin(dataset.split.validation.fit)]
    rows = rows.iloc[:: 1 + len(rows) // 50_000]
    moving = [name for name in names if describe_feature(name).group not in FIXED_GROUPS]
    ranks = dataset.features.loc[rows.index, moving].select_dtypes("number").rank(pct=True)
    ranks = ranks.fillna(0.5).loc[:, lambda frame: frame.nunique() > 1]
    if ranks.empty:
        raise Refused("A transformer needs weekly features. Import usage, tickets or payments.")
    alike, chosen = ranks.corr().abs(), list[str]()
    for name in ranks.corrwith(rows["label"]).abs().sort_values(ascending=False).index:
        if not (alike.loc[name, chosen] > 0.8).any():
            chosen.append(name)
    return tuple(chosen[:STEP_FEATURES])


def draw_rows(rows: pd.DataFrame) -> pd.DataFrame:
    left = rows["left_on"].notna().to_numpy(int)
    rates = np.minimum(1, MOST_ROWS / np.bincount(left)[left])
    drawn = np.random.default_rng(0).random(len(rows)) < rates
    return rows.assign(weight=rows["weight"] / rates)[drawn]


def censor(rows: pd.DataFrame, day: pd.Timestamp) -> pd.DataFrame:
    """The follow-up as it stood on `day`."""
    seen = (day - rows["week"]).dt.days // 7
    left_on = rows["left_on"].where(rows["at_risk"] <= seen)
    return rows.assign(at_risk=np.minimum(rows["at_risk"], seen), left_on=left_on)


def fit_transformer(
    rows: pd.DataFrame,
    features: pd.DataFrame,
    names: Sequence[str],
    history: Sequence[str],
    horizon_days: int,
) -> Transformer:
    from scoring.core.neural.network import fit_network

    now, step = Encoder.fit(features, names), Encoder.fit(features, history)
    numbers = [name for name in names if name not in now.levels]
    steps = [(name, ago) for name in history for ago in range(1, STEPS)]
    columns = [*numbers, *(name_step(*pair) for pair in steps)]
    groups = [describe_feature(name).group for name in (*numbers, *(name for name, _ in steps))]
    blanked = blank_at_random(features[columns].to_numpy(np.float32, copy=True), np.array(groups))
    features = features.drop(columns=columns).join(pd.DataFrame(blanked, features.index, columns))
    designs = [Design.fit(one, one.encode(features)) for one in (now, step)]
    draft = Transformer(horizon_days=horizon_days, now=designs[0], step=designs[1])
    inputs = draft.prepare(features)
    centres = inputs.clocks.mean(axis=(0, 1), dtype=float)
    inputs.clocks[:] -= centres.astype(np.float32)
    last = rows["at_risk"].to_numpy()[:, None] - 1
    events = (np.arange(WEEKS) == last) & rows[["left_on"]].notna().to_numpy()
    weights = (rows["weight"] * rows["stands_for"]).to_numpy() * weigh_recent(rows["week"])
    at_risk = (np.arange(WEEKS) <= last) * weights[:, None]
    fitted = fit_network(inputs, events, at_risk, assign_folds(rows["account_id"], 7) == 0)
    return draft.model_copy(update={"clock_centres": tuple(centres.tolist()), "weights": fitted})


def report_test(
    dataset: Dataset,
    ordinary: Training,
    scores: pd.DataFrame,
    policy: Policy,
    families: Mapping[str, str],
) -> dict[str, Any]:
    assert dataset.split
    split, report, plain = dataset.split, ordinary.report, {NAME: Calibrator()}
    rows, score = dataset.rows.loc[scores.index], scores[NAME].to_numpy()
    tested = rows[rows["week"].isin(split.test.judge)]
    own = scores.loc[tested.index]
    replay = backtest.replay_algorithms(rows, scores, plain, split, policy, families)
    audit = leakage.audit_model(tested, dataset.features.loc[tested.index], own[NAME].to_numpy())
    scored = rows.assign(score=score, risk=plain[NAME].apply(score))
    return report | {
        "best_ordinary": ordinary.chosen,
        "models": report["models"]
        | backtest.judge_algorithms(tested, own, plain, report["places"]),
        "replay": replay | {"models": report["replay"]["models"] | replay["models"]},
        "capacity": measure_capacity(scored, split.test.judge, policy),
        "audit": report["audit"] | {"model": audit},
    }
