import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

from scoring.core.learners.calibration import choose_calibration, fit_calibrator
from scoring.core.validation.backtest import choose_algorithm
from scoring.core.validation.metrics import estimate_precision, estimate_rate, share_top
from scoring.core.validation.splits import split_over_time


def make_rows(labels, **columns):
    accounts = [f"a{number}" for number in range(len(labels))]
    fixed = {"account_id": accounts, "week": pd.Timestamp("2026-03-02"), "value": 1.0}
    return pd.DataFrame({"label": np.array(labels, float), **fixed, **columns})


@pytest.mark.parametrize("order", [1, -1])
def test_ties_are_shared_whatever_the_order(order):
    rows = make_rows(([1] * 40 + [0] * 360)[::order])
    top = share_top(rows["week"], np.zeros(400), 200)
    assert estimate_precision(rows, top)["by_count"]["value"] == pytest.approx(0.1)


def test_precision_by_revenue_weighs_the_top_by_value():
    rows = make_rows([1, 0, 1], value=[30, 10, 500])
    found = estimate_precision(rows, share_top(rows["week"], np.array([3, 2, 1]), 2))
    assert (found["by_count"]["value"], found["by_revenue"]["value"]) == (0.5, 0.75)


def test_four_in_twenty_is_8_to_42_percent_however_often_each_account_repeats():
    rows = make_rows([1] * 4 + [0] * 16)
    for repeated in (rows, pd.concat([rows] * 5)):
        found = estimate_rate(
            repeated["label"].to_numpy(), np.ones(len(repeated)), repeated["account_id"]
        )
        assert (round(found["low"], 2), round(found["high"], 2)) == (0.08, 0.42)


def test_the_simpler_model_wins_a_tie_and_the_better_one_otherwise():
    random = np.random.default_rng(0)
    truth = random.normal(-2, 1.5, 8000)
    rows = make_rows(random.random(8000) < expit(truth))
    noisy = truth / 2 + random.normal(-1, 1, 8000)
    scores = pd.DataFrame({"rule": noisy, "logistic": truth, "lightgbm": truth})
    assert choose_algorithm(rows, scores, 400) == "logistic"


@pytest.mark.parametrize(
    ("distort", "expected"),
    [
        (lambda truth, early: truth, "none"),
        (lambda truth, early: 2 * truth, "temperature"),
        (lambda truth, early: truth + 1, "platt"),
        (lambda truth, early: truth + early, "none"),
    ],
    ids=["calibrated", "overconfident", "shifted", "one unusual month"],
)
def test_calibration_is_chosen_only_where_it_helps_other_weeks(distort, expected):
    random = np.random.default_rng(1)
    truth, early = random.normal(-2, 1, 20_000), np.arange(20_000) < 10_000
    rows = make_rows(random.random(20_000) < expit(truth))
    assert choose_calibration(rows, distort(truth, early), early) == expected


def test_isotonic_calibration_fits_a_bend_and_keeps_the_order():
    random = np.random.default_rng(2)
    raw = np.sort(random.uniform(0.01, 0.99, 20_000))
    calibrator = fit_calibrator("isotonic", logit(raw), random.random(20_000) < raw**3)
    risks = calibrator.apply(logit(raw))
    assert np.abs(risks - raw**3).mean() < 0.015
    assert (np.diff(risks) > 0).all()


def test_labels_mature_before_the_next_part_of_a_split_begins():
    weeks = pd.date_range("2025-01-06", periods=50, freq="W-MON").repeat(40)
    split = split_over_time(make_rows([1, 0] * 1000, week=weeks), 35)
    gap = pd.Timedelta(days=35)
    assert max(split.validation.fit) + gap == min(split.validation.judge)
    assert max(split.validation.judge) + gap == min(split.test.judge)
    assert max(split.test.fit) + gap == min(split.test.judge)
    assert max(split.test.judge) == weeks[-1]
    assert split_over_time(make_rows([1, 0] * 200, week=weeks[:400]), 35) is None
