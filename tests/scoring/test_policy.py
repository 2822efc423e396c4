from datetime import date

import numpy as np
import pandas as pd
import pytest

from accounts.core.calendar import WEEK
from accounts.core.settings import Settings
from scoring.core.holdout import draw_holdout
from scoring.core.policy import (
    Policy,
    choose_call_by,
    draft_list,
    exclude_episodes,
    rank_accounts,
    trace_families,
)
from scoring.core.validation.replay import replay_policy
from tests.panels import MONDAY


def make_policy(**settings):
    return Policy.from_settings(Settings(**settings))


def make_scores(count):
    risks = np.linspace(0.5, 0.01, count)
    accounts = [f"a{number}" for number in range(count)]
    return pd.DataFrame({"account_id": accounts, "score": risks, "risk": risks, "value": 100.0})


def test_one_in_each_five_consecutive_ranks_is_held_out():
    draft = draft_list(make_scores(3000), MONDAY, make_policy(), {}, {})
    flagged = draft[:250]
    assert (flagged["arm"] == "holdout").to_numpy().reshape(50, 5).sum(axis=1).tolist() == [1] * 50
    assert flagged.groupby("arm")["probability"].mean().to_dict() == pytest.approx(
        {"call": 0.8, "holdout": 0.2}
    )
    assert set(draft[250:]["exclusion"]) == {"below_cut"}


@pytest.mark.parametrize(("share", "held"), [(0, 0), (0.1, 22), (0.15, 35), (0.25, 67), (0.5, 200)])
def test_capacity_is_filled_at_any_holdout_share(share, held):
    arms = draft_list(make_scores(5000), MONDAY, make_policy(holdout_share=share), {}, {})["arm"]
    assert ((arms == "call").sum(), (arms == "holdout").sum()) == (200, held)


def test_excluded_accounts_keep_their_reason_and_give_up_their_place():
    exclusions = {"a0": "do_not_call", "a1": "snoozed"}
    draft = draft_list(make_scores(3000), MONDAY, make_policy(), exclusions, {})
    assert draft["exclusion"][:3].tolist() == ["do_not_call", "snoozed", ""]
    assert (draft["arm"] == "call").sum() == 200


def test_a_small_company_flags_a_tenth():
    arms = draft_list(make_scores(300), MONDAY, make_policy(), {}, {})["arm"]
    assert arms.value_counts().to_dict() == {"": 270, "call": 24, "holdout": 6}


def test_ranking_is_by_risk_times_value_unless_told_otherwise():
    scored = make_scores(3).assign(risk=[0.5, 0.2, 0.1], value=[10, np.nan, 1000])
    assert rank_accounts(scored, make_policy())["account_id"].tolist() == ["a1", "a2", "a0"]
    by_risk = rank_accounts(scored, make_policy(rank_by="risk"))
    assert by_risk["account_id"].tolist() == ["a0", "a1", "a2"]


@pytest.mark.parametrize("family", [3, 22], ids=["small families", "one family outweighs the rest"])
def test_a_family_shares_one_draw_and_every_account_keeps_its_chance(family):
    families = pd.Series(["big"] * family + ["pair", "pair"] + list(range(38 - family)))
    draws = np.array([draw_holdout(families, 8, np.random.default_rng(n)) for n in range(2000)])
    assert (draws[:, :family] == draws[:, :1]).all()
    assert draws.mean(axis=0) == pytest.approx([0.2] * 40, abs=0.035)
    assert (set(draws.sum(axis=1)) == {8}) == (family == 3)


def test_families_are_traced_to_the_top_and_wait_out_each_others_episodes():
    families = trace_families({"shop": "region", "region": "head", "x": "y", "y": "x", "z": "z"})
    assert families == {"shop": "head", "region": "head", "x": "x", "y": "x", "z": "z"}
    assert exclude_episodes({"shop"}, families) == {
        "shop": "in_episode",
        "region": "relative_in_episode",
        "head": "relative_in_episode",
    }


def test_a_replay_flags_an_account_again_only_after_its_episode():
    weeks = [pd.Timestamp(MONDAY + WEEK * number) for number in range(7)]
    scored = pd.concat([make_scores(100).assign(week=week) for week in weeks], ignore_index=True)
    flagged = replay_policy(scored, make_policy(), {})
    assert flagged["week"][flagged["account_id"] == "a0"].tolist() == [weeks[0], weeks[5]]


@pytest.mark.parametrize(
    ("renews_on", "day"),
    [(date(2026, 3, 20), 13), (date(2026, 3, 4), 2), (date(2026, 9, 1), 6), (None, 6)],
)
def test_a_call_is_due_a_week_before_a_near_renewal_or_else_on_friday(renews_on, day):
    assert choose_call_by(MONDAY, renews_on, make_policy()) == date(2026, 3, day)
