import numpy as np
import pandas as pd
import pytest

from scoring.core.uplift.curves import compare_qini, measure_qini, trace_curves
from scoring.core.uplift.learners import measure_effects

RANDOM = np.random.default_rng(0)
EFFECTS, FIRST, SECOND = RANDOM.normal(0.1, 1, (3, 400))
ACCOUNTS = pd.Series(range(400))


def test_a_constant_score_has_no_qini_however_the_rows_are_sorted():
    for effects in (np.sort(EFFECTS), np.sort(EFFECTS)[::-1]):
        assert measure_qini(np.full(400, 0.3), effects, ACCOUNTS) == (0, 0)
        curves = trace_curves({"flat": np.full(400, 0.3)}, effects, ACCOUNTS)
        assert curves["flat"]["value"] == pytest.approx(np.linspace(0, EFFECTS.mean(), 21))


def test_the_order_of_two_models_changes_nothing():
    forwards = trace_curves({"a": FIRST, "b": SECOND.round()}, EFFECTS, ACCOUNTS)
    assert forwards == trace_curves({"b": SECOND.round(), "a": FIRST}, EFFECTS, ACCOUNTS)
    gain, error = compare_qini(FIRST, SECOND, EFFECTS, ACCOUNTS)
    assert compare_qini(SECOND, FIRST, EFFECTS, ACCOUNTS) == (-gain, error)
    assert compare_qini(EFFECTS, FIRST, EFFECTS, ACCOUNTS)[0] > 0.2


def test_qini_worked_by_hand():
    # The top half holds the whole effect of 0.5: a triangle of height 0.25 over the diagonal.
    effects, scores = np.array([1.0, 0, 1, 0]), np.array([9, 1, 8, 2])
    assert measure_qini(scores, effects, ACCOUNTS[:4])[0] == 0.125
    assert trace_curves({"a": scores}, effects, ACCOUNTS[:4])["a"]["value"][::5] == pytest.approx(
        [0, 0.25, 0.5, 0.5, 0.5]
    )


def test_repeating_an_account_adds_no_evidence():
    once = measure_qini(FIRST, EFFECTS, ACCOUNTS)
    thrice = measure_qini(np.tile(FIRST, 3), np.tile(EFFECTS, 3), pd.concat([ACCOUNTS] * 3))
    assert thrice == pytest.approx(once)


def test_stored_probabilities_undo_a_change_in_the_holdout_share():
    # Calls do nothing, but the riskier week held out more, so the raw arms differ.
    safe = {"label": 0, "treated": [1] * 9 + [0], "chance": 0.9}
    risky = {"label": 1, "treated": [1, 0] * 5, "chance": 0.5}
    rows = pd.concat(map(pd.DataFrame, (safe, risky)))
    assert rows.groupby("treated")["label"].mean().diff()[1] < -0.4
    assert measure_effects(rows, 0.3, 0.1).mean() == pytest.approx(0)
