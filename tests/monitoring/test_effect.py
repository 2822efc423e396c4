from datetime import date

import numpy as np
import pandas as pd
import pytest

from accounts.core.settings import Settings
from monitoring.core.effect import estimate_effect, read_effect, widen
from monitoring.core.forecast import plan_holdouts
from scoring.core.policy import Policy

MONDAY = pd.Timestamp("2026-01-05")


def draw_weeks(weeks, churn=0.1, saved=0.3, share=0.2, size=250, seed=0, start=0):
    random = np.random.default_rng(seed)
    held = np.tile(np.arange(size) < share * size, weeks)
    return pd.DataFrame(
        {
            "week": MONDAY + pd.to_timedelta(np.repeat(np.arange(weeks) + start, size) * 7, "D"),
            "family": np.tile(np.arange(size), weeks),
            "arm": np.where(held, "holdout", "call"),
            "probability": np.where(held, share, 1 - share),
            "label": (random.random(len(held)) < churn * np.where(held, 1, 1 - saved)) * 1.0,
            "value": random.lognormal(8, 1, len(held)),
        }
    )


def test_the_sequence_is_tightest_where_it_was_tuned():
    # By hand: t rho^2 = 7.936, and sqrt(2 * 8.936 / 7.936 * ln(sqrt(8.936) / 0.05)) = 3.035.
    assert widen(1000, 1000) == pytest.approx(3.035, abs=0.001)
    assert min(widen(100, 1000), widen(10_000, 1000)) > widen(1000, 1000)


@pytest.mark.parametrize("by_revenue", [False, True])
def test_a_planted_effect_is_recovered(by_revenue):
    effect = estimate_effect(draw_weeks(200), by_revenue)
    assert 0 < effect.gap - effect.margin < 0.03 < effect.gap + effect.margin


def test_a_holdout_that_changed_size_in_a_bad_season_invents_no_effect():
    calm = draw_weeks(100, churn=0.05, saved=0, share=0.1)
    stormy = draw_weeks(100, churn=0.3, saved=0, share=0.5, start=100)
    effect = estimate_effect(pd.concat([calm, stormy]))
    assert abs(effect.gap) < effect.margin < 0.03


def test_a_family_is_one_draw():
    alone = draw_weeks(10)
    families = estimate_effect(pd.concat([alone] * 4))
    assert families.margin == pytest.approx(estimate_effect(alone).margin)


def test_a_handful_of_leavers_gives_no_verdict_and_no_interval():
    episodes = draw_weeks(1, churn=0.3, saved=1)
    counted, _ = read_effect(episodes, date(2026, 1, 5), 30, "effect")
    assert counted.message.startswith("Too early to tell")
    assert counted.low is None


def test_without_a_holdout_there_is_no_effect_to_report():
    counted, _ = read_effect(draw_weeks(10, share=0), date(2027, 1, 4), 30, "effect")
    assert counted.value is None
    assert counted.message.startswith("Nobody was held out")


def test_half_of_trials_have_their_verdict_by_the_week_foretold():
    policy = Policy.from_settings(Settings(save_rate=0.3))
    sizes = {size["share"]: size for size in plan_holdouts(None, 0.1, 500, 10_000, policy)["sizes"]}
    assert sizes[0.1]["weeks"] > sizes[0.2]["weeks"] > sizes[0.5]["weeks"]
    assert sizes[0.2]["revenue_lost"] == pytest.approx(50 * 0.1 * 0.3 * 500)
    effects = [estimate_effect(draw_weeks(sizes[0.2]["weeks"], seed=seed)) for seed in range(80)]
    assert 0.35 < np.mean([effect.gap > effect.margin for effect in effects]) < 0.65
