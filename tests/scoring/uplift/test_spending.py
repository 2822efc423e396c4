from datetime import date

import numpy as np
import pandas as pd
import pytest

from accounts.core.calendar import WEEK
from accounts.core.errors import Refused
from accounts.core.settings import Settings, apply_changes, parse_offers
from scoring.core.policy import Policy, draft_list
from scoring.core.uplift.budget import choose_size, estimate_lifetime_value, trace_coverage
from scoring.core.uplift.coupons import draft_coupons
from scoring.core.uplift.offers import (
    Allowance,
    count_affordable,
    draw_offers,
    find_period,
    summarise_offers,
)

MONDAY = date(2026, 3, 2)
COSTS = {"call": 10.0, "review": 50.0}
SCORED = pd.DataFrame(
    {"account_id": [f"a{n:04}" for n in range(4000)], "risk": np.linspace(0.8, 0.01, 4000)}
).assign(score=0.0, value=1000.0)


def draft(scored=SCORED, week=MONDAY, exclusions=None, **settings):
    return draft_list(
        scored, week, Policy.from_settings(Settings(**settings)), exclusions or {}, {}
    )


def make_past(churn):
    """A thousand episodes of each offer and of the holdout, all at a risk of 0.3."""
    return pd.concat(
        [
            pd.DataFrame({"label": np.arange(1000) < 1000 * rate, "offer": offer}).assign(
                arm="call" if offer else "holdout", offer_probability=0.5, risk=0.3
            )
            for offer, rate in churn.items()
        ],
        ignore_index=True,
    ).astype({"label": float})


def test_uplift_times_value_ranks_and_a_call_that_does_not_pay_is_not_made():
    scored = SCORED[:4].assign(expected=[0.01, -0.1, 0.1, 0.05], value=[1000, 9000, 1000, 4000])
    drafted = draft(scored, rank_by="uplift", call_cost=20, max_flagged_share=1, holdout_share=0)
    assert drafted["account_id"].tolist() == ["a0003", "a0002", "a0000", "a0001"]
    assert drafted["exclusion"].tolist() == ["", "", "no_gain", "no_gain"]


def test_exploration_reaches_further_down_with_known_chances_and_the_same_holdout():
    assert (draft()["pick_probability"].dropna() == 1).all()
    drafted = draft(explore_share=0.1, exclusions={f"a{n:04}": "snoozed" for n in range(500, 1000)})
    flagged = drafted[drafted["arm"] != ""]
    explored = flagged[flagged["pick_probability"] < 1]
    assert flagged["arm"].value_counts().to_dict() == {"call": 200, "holdout": 50}
    assert explored["arm"].value_counts().to_dict() == {"call": 20, "holdout": 5}
    assert (explored["pick_probability"] == 25 / 2500).all()
    assert explored["rank"].max() > 2000
    assert not explored["rank"].between(501, 1000).any()


def test_lifetime_value_worked_by_hand():
    rows = pd.DataFrame({"risk": [0.0, 0.0], "value": [1000.0, np.nan]})
    assert estimate_lifetime_value(rows, 30)[0] == pytest.approx(
        1000 * (1 - 1.1**-3) / np.log(1.1), 1e-3
    )
    # Certain to leave in week 9, so it pays for 8.
    weekly = np.eye(12)[[8, 8]]
    assert estimate_lifetime_value(rows, 30, weekly)[0] == pytest.approx(1000 * 8 / 52, 0.01)
    even = 0.01 * 0.99 ** np.arange(12)[None]
    rows = pd.DataFrame({"risk": [1 - 0.99**4], "value": [1000.0]})
    assert estimate_lifetime_value(rows, 28)[0] == pytest.approx(
        estimate_lifetime_value(rows, 28, even)[0]
    )


@pytest.mark.parametrize(
    ("cost", "cap", "size"), [(25, None, 3), (25, 60, 2), (25, 0, 0), (200, None, 0)]
)
def test_the_best_list_size_under_a_cap(cost, cap, size):
    ranked = pd.DataFrame({"expected": [0.1, 0.05, 0.03, 0.02]}).assign(
        uplift=np.nan, value=1000, lifetime=2000
    )
    coverage = trace_coverage(ranked, 200)
    assert choose_size(coverage["sizes"], coverage["value"], cost, cap) == size


def test_the_better_offer_goes_to_the_accounts_that_are_worth_its_cost():
    past = make_past({"": 0.3, "call": 0.27, "review": 0.15})
    assert summarise_offers(past, 0.2)["review"]["value"] == pytest.approx(0.5, abs=0.03)
    flagged = draft()[:250].assign(value=[10, 10_000] * 125)
    drawn = draw_offers(flagged, past, COSTS, 0.2, Allowance(), MONDAY)
    chances = pd.DataFrame(drawn["probabilities"].tolist())
    assert chances["review"].tolist() == pytest.approx([0.075, 0.925] * 125)
    assert (drawn["offer"][1::2] == "review").mean() == pytest.approx(0.925, abs=0.07)
    swapped = flagged.assign(arm=flagged["arm"].to_numpy()[::-1])
    assert draw_offers(swapped, past, COSTS, 0.2, Allowance(), MONDAY).equals(drawn)


def test_a_period_spends_nearly_all_of_its_budget_and_no_more():
    past, left = make_past({"": 0.3, "call": 0.27, "review": 0.15}), 16_000
    for number in range(4):
        week = find_period(MONDAY, 4)[0] + number * WEEK
        flagged, allowance = draft(week=week)[:250], Allowance(left / find_period(week, 4)[1], left)
        spent = draw_offers(flagged, past, COSTS, 0.2, allowance, week)["cost"][
            flagged["arm"] == "call"
        ].sum()
        assert 3000 < spent < 5000
        left -= spent
    assert 0 <= left < 1500
    assert count_affordable([30], Allowance(100, 100)) == 3
    assert count_affordable([0], Allowance(0, 0)) == np.inf


def test_coupons_go_above_the_cut_off_outside_call_episodes_with_a_holdout_of_their_own():
    accounts = draft(exclusions={"a0300": "do_not_call", "a0301": "in_episode"})
    settings = Settings(coupon_cost=10, missed_cost=30)
    coupons = draft_coupons(accounts, MONDAY, settings, ["a0302"], {"a0303": "a0004"})
    above = SCORED["account_id"][250:][SCORED["risk"][250:] > 10 / (10 + 30)]
    assert set(above) - set(coupons["account_id"]) == {"a0300", "a0301", "a0302", "a0303"}
    assert set(coupons["account_id"]) < set(above)
    assert (coupons["arm"] == "holdout").sum() == round(len(coupons) / 5)


def test_offers_as_people_type_them():
    offers = apply_changes(
        Settings(), {"offers": " Call ; plan review = 79.50,10% off:150, "}
    ).offers
    assert parse_offers(offers) == {"Call": 0, "plan review": 79.5, "10% off": 150}


@pytest.mark.parametrize("text", ["call:-5", "call:$5", "review:79,50", "call:1, CALL:2", ":5"])
def test_unclear_offers_are_refused(text):
    with pytest.raises(Refused, match=r"plain cost|named twice"):
        apply_changes(Settings(), {"offers": text})
