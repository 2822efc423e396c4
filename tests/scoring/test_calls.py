from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

from accounts.core.settings import Settings
from scoring.core.calls import SaveRate, count_churn, estimate_save_rate, undo_calls
from scoring.core.policy import Policy, rank_accounts
from scoring.core.validation.metrics import estimate_precision

WEEKS = pd.date_range("2026-01-05", periods=20, freq="7D")


def make_episodes(weeks, held_leavers, called_leavers):
    """Each week, 10 held out and 40 to call."""
    labels = [*(np.arange(10) < held_leavers), *(np.arange(40) < called_leavers)]
    week = pd.DataFrame(
        {
            "family": range(50),
            "arm": ["holdout"] * 10 + ["call"] * 40,
            "probability": [0.2] * 10 + [0.8] * 40,
            "label": np.array(labels, float),
        }
    )
    return pd.concat([week.assign(week=day) for day in WEEKS[:weeks]], ignore_index=True)


@pytest.mark.parametrize(
    ("weeks", "held", "called", "expected"),
    [(7, 2, 6, 0.25), (6, 2, 6, 0), (7, 2, 1, 0.5), (7, 2, 12, 0), (7, 0, 6, 0)],
)
def test_the_save_rate_waits_seven_weeks_and_stays_within_a_half(weeks, held, called, expected):
    assert estimate_save_rate(make_episodes(weeks, held, called)).value == pytest.approx(expected)


def test_the_save_rates_error_is_that_of_a_ratio_of_two_shares():
    error = 0.75 * np.sqrt(0.8 / (0.2 * 200) + 0.85 / (0.15 * 800))
    assert estimate_save_rate(make_episodes(20, 2, 6)).error == pytest.approx(error)


def adjust(arm, opens, saved):
    """One account that leaves after week 9, so weeks 6 to 9 are labelled 1; and a stayer."""
    leaver = pd.DataFrame({"account_id": "a", "week": WEEKS[:10], "label": [0.0] * 6 + [1.0] * 4})
    stayer = pd.DataFrame({"account_id": "b", "week": WEEKS, "label": 0.0})
    episodes = pd.DataFrame({"account_id": ["a", "b"], "week": WEEKS[opens], "arm": arm})
    episodes["ends"] = episodes["week"] + timedelta(35)
    return undo_calls(pd.concat([leaver, stayer]).assign(value=1.0), episodes, saved, 30)


@pytest.mark.parametrize(
    ("arm", "opens", "counts_as"),
    [("call", 8, 1.25), ("call", 5, 1.25), ("call", 4, 1), ("holdout", 8, 1)],
)
def test_only_a_churn_inside_a_to_call_episode_counts_for_more(arm, opens, counts_as):
    rows = adjust(arm, opens, SaveRate(0.2, 0.05))
    assert count_churn(rows)[6:10] == pytest.approx([counts_as] * 4)
    assert rows["stands_for"].sum() == pytest.approx(len(rows))


def test_doubt_about_the_save_rate_widens_an_interval():
    rows = pd.DataFrame({"account_id": range(5000), "label": np.arange(5000) < 500, "value": 1})
    sure, unsure = (
        estimate_precision(rows.assign(doubt=doubt * rows["label"]), np.ones(5000))["by_count"]
        for doubt in (0, 0.2)
    )
    assert unsure["high"] - unsure["low"] > 4 * (sure["high"] - sure["low"])


def test_a_challenger_on_trial_gets_its_share_of_the_top_however_low_its_risks():
    on_trial = np.arange(1000) % 4 == 0
    risks = np.linspace(0.5, 0.1, 1000) * np.where(on_trial, 0.01, 1)
    scored = pd.DataFrame(
        {"account_id": range(1000), "score": 0, "risk": risks, "value": 1, "on_trial": on_trial}
    )
    top = rank_accounts(scored, Policy.from_settings(Settings()))[:100]
    assert sorted(top["account_id"]) == list(range(100))
