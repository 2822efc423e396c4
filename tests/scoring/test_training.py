import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from accounts.core.errors import Refused
from scoring.core.artifact import Artifact
from scoring.core.dataset import build_dataset
from scoring.core.panel.base import Layout
from scoring.core.reasons import write_reasons
from scoring.core.report import describe_audit, describe_limits
from scoring.core.training import train_models
from tests.panels import MONDAY, panel_of


def make_table(count=2500, seed=0):
    """Churn that depends on two columns, in a way that trees can learn and a line cannot."""
    random = np.random.default_rng(seed)
    logins, plan = random.integers(0, 40, count), random.choice(["basic", "pro"], count)
    churned = random.random(count) < expit(-2.5 + 2.5 * ((logins < 15) != (plan == "pro")))
    return pd.DataFrame(
        {
            "account_id": [f"a{number}" for number in range(count)],
            "churned": churned.astype(int),
            "monthlyLogins": logins,
            "plan": plan,
            "noise": random.normal(size=count),
        }
    )


def train(table, **settings):
    with panel_of({"snapshots": table}, **settings) as panel:
        training = train_models(build_dataset(panel), panel.settings, {})
        rows = panel.read_rows([MONDAY])
        return training, rows, panel.read_features(rows, Layout())


@pytest.fixture(scope="module")
def trained():
    table = make_table()
    left, every_other = table["churned"] == 1, table.index % 2 == 0
    leaks = {
        "health": np.where(left, 10, 60) + table["noise"] * 12,
        "exit_survey": np.where(left & every_other, "price", None),
    }
    return train(table.assign(**leaks))


def test_the_model_that_fits_the_data_wins(trained):
    training, _, _ = trained
    assert training.chosen == "lightgbm"
    assert 0.72 < training.report["models"]["lightgbm"]["roc_auc"] < 0.82
    assert "not tested over time" in describe_limits(training.report)[0]


def test_columns_that_give_the_answer_away_are_left_out_and_named(trained):
    training, _, _ = trained
    health, survey = describe_audit(training.report)
    assert health.startswith("health was left out") and "alone it reaches" in health
    assert survey.startswith("exit_survey was left out") and "it is filled in" in survey
    assert set(training.report["importance"]) == {"monthlyLogins", "plan", "noise"}


def test_no_row_is_scored_by_a_model_fitted_on_it():
    table = make_table(1200)
    noise = np.random.default_rng(5).normal(size=(1200, 40))
    table = table[["account_id", "churned"]].join(pd.DataFrame(noise).add_prefix("noise_"))
    training, rows, features = train(table)
    artifact = training.artifacts["logistic"]
    as_new = artifact.score(rows.assign(label=np.nan), features)["risk"]
    assert roc_auc_score(rows["label"], as_new) > 0.59
    assert roc_auc_score(rows["label"], artifact.score(rows, features)["risk"]) < 0.55


@pytest.mark.parametrize("algorithm", ["rule", "logistic", "lightgbm", "blend"])
def test_an_account_scores_the_same_alone_shuffled_and_beside_a_new_plan(trained, algorithm):
    training, rows, features = trained
    artifact = Artifact.model_validate_json(training.artifacts[algorithm].model_dump_json())
    artifact.check_contract()

    def judge(index, features):
        some, theirs = rows.loc[index], features.loc[index]
        reasons = dict(zip(index, write_reasons(artifact, some, theirs, "", 1), strict=True))
        return artifact.score(some, theirs).loc[7, "risk"], reasons[7]

    strange = features.assign(plan=features["plan"].mask(features.index != 7, "aaa new"))
    alone = judge([7], features)
    assert judge([30, 7, 2, 19], features[features.columns[::-1]]) == alone
    assert judge([3, 7], strange) == alone


def test_a_model_that_is_scaled_differently_when_serving_fails_its_contract(trained):
    document = json.loads(trained[0].artifacts["logistic"].model_dump_json())
    document["predictor"]["design"]["scales"][0] *= 2
    with pytest.raises(Refused, match="fails its contract test"):
        Artifact.model_validate(document).check_contract()


def test_a_column_that_goes_missing_or_changes_type_is_named(trained):
    training, rows, features = trained
    artifact = training.artifacts["lightgbm"]
    with pytest.raises(Refused, match="uses plan, which the data no longer has"):
        artifact.score(rows, features.drop(columns="plan"))
    with pytest.raises(Refused, match=r"noise held numbers .* now holds text"):
        artifact.score(rows, features.assign(noise="high"))


def test_with_few_leavers_a_health_score_ranks_and_risk_is_blank():
    table = make_table(100)
    table["Health Score"] = 50 - 10 * table["churned"] + 20 * table["noise"]
    training, rows, features = train(table, rule="Health Score")
    scored = training.artifacts["rule"].score(rows, features)
    assert scored["risk"].isna().all()
    assert scored["score"].idxmax() == features["Health Score"].idxmin()
    assert "a model needs 50" in describe_limits(training.report)[0]


@pytest.mark.parametrize(("churned", "cause"), [(0, "Nobody leaves"), (1, "Everybody leaves")])
def test_one_class_only_is_refused_when_there_is_no_rule_to_fall_back_on(churned, cause):
    with pytest.raises(Refused, match=cause):
        train(make_table(200).assign(churned=churned))
