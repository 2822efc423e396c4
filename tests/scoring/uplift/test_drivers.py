import numpy as np
import pandas as pd
import pytest

from benchmarks.experiments import simulate_confounding
from monitoring.core.driver_wording import describe_driver
from scoring.core.uplift.drivers import expand_confounders, find_e_value, split_signal, study_signal

TABLE, TRUTH = simulate_confounding(12_000, 1)
ROWS = TABLE.assign(label=TABLE["churned"], weight=1.0)


def study(shown, rows=ROWS):
    shown, split = split_signal(shown)
    found = study_signal(rows, shown, list(expand_confounders(rows[["trouble", "noise"]]).values()))
    return found and found | split | {"label": "Discount"}


def test_a_confounder_flips_the_raw_link_and_both_adjustments_recover_the_truth():
    found = study(ROWS["discount"])
    assert found["raw"]["low"] > 0 > TRUTH
    for method in ("g_formula", "weighted"):
        assert found[method]["low"] < TRUTH < found[method]["high"] < 0
    assert "the other way round: they leave less often" in describe_driver(found)
    assert 1 < found["e_value_limit"] < found["e_value"]


def test_a_weighted_sample_of_stayers_gives_the_same_answer():
    rows = ROWS[(ROWS["label"] == 1) | (ROWS.index % 3 == 0)]
    rows = rows.assign(weight=3 - 2 * rows["label"])
    assert study(rows["discount"], rows)["g_formula"]["gap"] == pytest.approx(TRUTH, abs=0.025)


def test_a_mere_symptom_fades_and_a_copy_of_the_confounder_has_no_fair_comparison():
    luck = np.random.default_rng(0).normal(size=len(ROWS))
    rows = ROWS.assign(noise=ROWS["discount"])
    assert study(ROWS["trouble"] + 1.5 * luck, rows)["verdict"] == "fades"
    assert study(ROWS["trouble"] + 0.05 * luck)["verdict"] == "no_overlap"
    assert study(ROWS["discount"][:60], ROWS[:60]) is None


def test_e_value_is_the_same_in_either_direction():
    assert [find_e_value(3.9), find_e_value(1 / 3.9)] == pytest.approx([7.26, 7.26], abs=0.005)


@pytest.mark.parametrize("values", [[0, 0, 0, 4], [0, 1, 1, 1], ["a", "b", "b", None]])
def test_a_lopsided_signal_still_has_two_sides(values):
    assert set(split_signal(pd.Series(values))[0].dropna()) == {0, 1}
