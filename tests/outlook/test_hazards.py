from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from scipy.stats import CensoredData, ecdf

from scoring.core.outlook.curves import anchor_rates, count_weeks_left, spread_chances
from scoring.core.outlook.model import OutlookModel, fit_outlook
from scoring.core.outlook.survival import estimate_survival
from scoring.core.outlook.warning import measure_warning

DAY = pd.Timestamp("2026-03-02")
NAMES = ["days_to_renewal", "term_months", "seat_use"]


def plant(size, random):
    """A hazard of 1% a week and 30% at renewal. Most rows are censored, at random."""
    features = pd.DataFrame(
        {"days_to_renewal": 7 * random.integers(0, 20, size) + 3, "term_months": 12}
    ).assign(seat_use=random.random(size))
    hazards = np.where(features[["days_to_renewal"]].to_numpy() // 7 == np.arange(12), 0.3, 0.01)
    goes = np.c_[random.random((size, 12)) < hazards, np.ones(size)].argmax(axis=1) + 1
    seen = random.integers(1, 13, size)
    shrinks = random.random(size) < np.where(features["seat_use"] < 0.3, 0.4, 0.02)
    rows = pd.DataFrame({"account_id": np.arange(size).astype(str), "week": DAY}).assign(
        at_risk=np.minimum(goes, seen),
        left_on=pd.Series(DAY, range(size)).where(goes <= seen),
        outcome=np.select([seen < 5, goes < 5, shrinks], ["", "cancelled", "downsized"], "stayed"),
        weight=1.0,
        stands_for=1.0,
    )
    return rows, features, hazards


def test_planted_hazards_and_downsizing_are_recovered_despite_censoring():
    rows, features, hazards = plant(6000, np.random.default_rng(0))
    model = OutlookModel.model_validate_json(fit_outlook(rows, features, NAMES).model_dump_json())
    found = -np.expm1(-model.predict_rates(features[:1000]))
    due = hazards[:1000] > 0.1
    for weeks in (slice(0, 4), slice(8, 12)):
        assert found[:, weeks][due[:, weeks]].mean() == pytest.approx(0.3, abs=0.06)
        assert found[:, weeks][~due[:, weeks]].mean() == pytest.approx(0.01, abs=0.003)
    shrinks = pd.Series(model.predict_downsizing(features)).groupby(features["seat_use"] < 0.3)
    assert shrinks.mean().tolist() == pytest.approx([0.02, 0.4], abs=0.06)


def test_too_few_leavers_give_no_model():
    rows, features, _ = plant(150, np.random.default_rng(0))
    assert fit_outlook(rows, features, NAMES) == OutlookModel()


@pytest.mark.parametrize("horizon", [7, 28, 30, 84, 90, 365])
def test_the_weeks_add_up_to_the_stored_risk(horizon):
    risks = np.array([0, 1e-6, 0.02, 0.5, 0.999])
    rates = np.random.default_rng(0).random((5, 12)) / 50
    so_far = spread_chances(anchor_rates(rates, risks, horizon)).cumsum(axis=1)
    assert (np.diff(so_far) >= 0).all() and (so_far <= 1).all()
    assert (so_far[:, min(horizon // 7, 12) - 1] <= risks + 1e-12).all()
    if horizon <= 84:
        assert (so_far[:, -(-horizon // 7) - 1] >= risks - 1e-12).all()


def test_time_left_runs_to_the_first_week_that_stands_out_or_else_the_median():
    chances = np.full((4, 12), 2.0**-10)
    chances[0, 0] = chances[1, 8] = chances[2, [1, 10]] = 0.2
    assert count_weeks_left(chances).tolist() == [1, 9, 2, 6]


def lives(size, enters):
    random = np.random.default_rng(1)
    days, seen = random.exponential(700, size).astype(int), enters + random.integers(1, 500, size)
    spells = pd.DataFrame({"account_id": range(size), "enters": enters, "left": days <= seen})
    return spells.assign(exits=np.minimum(days, seen))[days >= enters]


@pytest.mark.filterwarnings("ignore:The confidence interval is undefined")
def test_kaplan_meier_agrees_with_scipy():
    spells = lives(400, 0)
    theirs = ecdf(CensoredData.right_censored(spells["exits"], ~spells["left"])).sf
    ours = estimate_survival(spells)
    interval = theirs.confidence_interval(method="log-log")
    for name, curve in (("staying", theirs), ("low", interval.low), ("high", interval.high)):
        assert ours[name][12] == pytest.approx(curve.evaluate(365), abs=1e-4)


def test_customers_from_before_the_data_do_not_flatter_the_curve():
    spells = lives(6000, np.random.default_rng(2).integers(0, 900, 6000) * (np.arange(6000) > 500))
    assert estimate_survival(spells)["staying"][24] == pytest.approx(np.exp(-730 / 700), abs=0.03)
    assert estimate_survival(spells[spells["enters"] > 100]) is None


def test_recall_and_coverage_count_flags_by_how_early_they_came():
    leaves = DAY + timedelta(70)
    ahead = {"late": 3, "in_time": 14, "lapsed": 40, "long_ago": 63, "after": -7}
    rows = pd.DataFrame({"account_id": [*ahead, "missed"], "value": [50, *[10] * 5]})
    rows = rows.assign(week=DAY, left_on=leaves, stands_for=1.0)
    episodes = pd.DataFrame({"account_id": ahead.keys()})
    episodes["week"] = [leaves - timedelta(days) for days in ahead.values()]
    episodes["ends"] = episodes["week"] + timedelta(35)
    found = measure_warning(pd.concat([rows, rows]), episodes, leaves + timedelta(10))
    assert (found["leavers"], found["recall"]["count"], found["coverage"]["count"]) == (6, 2, 2)
    assert found["recall"]["by_revenue"]["value"] == pytest.approx(0.6)
    assert found["coverage"]["by_revenue"]["value"] == pytest.approx(0.2)
    assert measure_warning(rows, episodes, leaves) is None
