import numpy as np
import pandas as pd
import pytest

from benchmarks.experiments import frame_experiment, simulate_experiment
from monitoring.core.switch import advise_switch
from scoring.core.uplift.fitting import Fit, fit_uplift
from scoring.core.uplift.support import Support
from scoring.core.uplift.wording import describe_ranking


def predict(model, table, label=np.nan):
    return model.predict(table.assign(risk=table["true_risk"], label=label), table)


@pytest.fixture(scope="module")
def table():
    return simulate_experiment("odds", 8000, 1).drop(columns=["x7", "x8", "x9"])


@pytest.fixture(scope="module")
def fit(table):
    return fit_uplift(frame_experiment(table), 0.2)


def test_a_planted_effect_is_found_and_a_switch_is_recommended(fit):
    new = simulate_experiment("odds", 3000, 2)
    uplift, truth = (
        predict(Fit.model_validate_json(fit.model_dump_json()).model, new),
        new["true_uplift"],
    )
    by_uplift, by_risk = (
        truth[np.argsort(-one)[:600]].sum() for one in (uplift, new["true_risk"].to_numpy())
    )
    assert by_uplift > 0.8 * truth.nlargest(600).sum() > 1.3 * by_risk
    assert uplift.mean() == pytest.approx(truth.mean(), abs=0.015)
    assert advise_switch(fit.report, 250)["verdict"] == "switch"
    assert describe_ranking(fit, 0) == []
    assert predict(fit.model, new[7:8]) == pytest.approx(uplift[7:8])


def test_a_row_with_a_label_is_scored_by_the_models_that_never_saw_it(fit, table):
    luck = (table["treated"] - 0.5) * (
        table["true_risk"] - table["treated"] * table["true_uplift"] - table["churned"]
    )
    unseen, seen = (
        np.corrcoef(predict(fit.model, table, label), luck)[0, 1] for label in (1, np.nan)
    )
    assert abs(unseen) < 0.025 < seen


@pytest.mark.parametrize("effect", ["none", "same_rate"])
def test_without_differences_the_ranking_stays_with_risk(effect):
    table = simulate_experiment(effect, 3000, 3, treated_share=0.8)
    fit = fit_uplift(frame_experiment(table, with_risk=True), 0.2)
    uplift = pd.Series(predict(fit.model, table))
    assert uplift.min() > 0
    assert uplift.corr(table["true_risk"], "spearman") > 0.95
    assert advise_switch(fit.report, 250)["verdict"] != "switch"
    assert "same save rate" in describe_ranking(fit, 0)[0]


def test_two_weeks_of_lists_give_one_save_rate_near_the_guess_and_say_how_long_to_wait():
    table = simulate_experiment("smooth", 500, 4, treated_share=0.8)
    fit = fit_uplift(frame_experiment(table, with_risk=True), 0.2)
    rates = pd.Series(predict(fit.model, table) / table["true_risk"]).dropna()
    assert rates.to_numpy() == pytest.approx(0.2, abs=0.12)
    assert rates.std() < 1e-9
    advice = advise_switch(fit.report, 250)
    assert advice["verdict"] == "too_early"
    assert advice["more_weeks"] == advice["more_rows"] / 250 > 13


@pytest.mark.parametrize("change", [{"churned": 0}, {"churned": 1}])
def test_an_experiment_with_one_outcome_claims_nothing(change):
    fit = fit_uplift(frame_experiment(simulate_experiment("none", 300, 5).assign(**change)), 0.2)
    assert fit.model is None
    assert advise_switch(fit.report, 250)["verdict"] == "no_data"


def test_with_only_names_to_go_by_there_is_one_save_rate():
    table = simulate_experiment("odds", 900, 0)[["account_id", "churned", "treated", "value"]]
    fit = fit_uplift(frame_experiment(table.assign(x_name=table["account_id"])), 0.2)
    assert (fit.model.mix.trust, fit.model.members) == (0, ())


def test_calling_the_riskiest_is_not_mistaken_for_an_experiment_in_which_calls_harm():
    table = simulate_experiment("none", 5000, 6)[["account_id", "churned", "value", "x0", "x1"]]
    table["treated"] = (table["x0"] + np.random.default_rng(0).normal(size=5000) > 0).astype(int)
    table["x_campaign"] = table["treated"].map({0: "none", 1: "spring"})
    assert table.groupby("treated")["churned"].mean().diff()[1] > 0.1
    fit = fit_uplift(frame_experiment(table), 0.2)
    assert fit.report["arm_columns"] == ["x_campaign"]
    assert abs(fit.report["effect"][0]) < 0.04
    assert advise_switch(fit.report, 250)["verdict"] == "not_random"


def test_treating_everyone_above_a_cut_is_no_experiment():
    table = simulate_experiment("none", 2000, 6)[["account_id", "churned", "value", "x0"]]
    fit = fit_uplift(frame_experiment(table.assign(treated=1 * (table["x0"] > 0))), 0.2)
    assert "not random" in describe_ranking(fit, 1)[0]
    assert fit.model is None


def test_accounts_that_have_aged_a_little_are_still_like_those_randomised():
    rows = pd.DataFrame({"risk": 0.1, "value": 100, "days": np.minimum(np.arange(1000), 300)})
    later = rows[:2].assign(days=[335, 3000])
    assert Support.fit(rows, rows[["days"]]).covers(later, later).tolist() == [True, False]


def test_no_effect_is_claimed_for_accounts_unlike_any_that_were_randomised():
    everyone = simulate_experiment("none", 8000, 7)
    everyone["risk"] = everyone["true_risk"]
    tried = everyone[::2].query("x5 > 0 and plan != 'pro' and risk > 0.15")
    support = Support.fit(tried, tried[["x5", "x6", "plan"]])
    new = everyone[1::2]
    covered = pd.Series(support.covers(new, new), new.index)
    assert covered[new.eval("x5 > 0 and plan != 'pro' and risk > 0.16 and value > 1000")].all()
    assert not covered[new.eval("x5 < -0.3 or plan == 'pro' or risk < 0.15")].any()
    assert not support.covers(new, new.assign(x6=np.nan)).any()
