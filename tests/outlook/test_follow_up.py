from datetime import date, timedelta

import pandas as pd
import pytest

from accounts.core.simulation import Shape, simulate
from scoring.core.outlook.follow_up import follow_rows, read_follow_up, weigh_leavers
from tests.panels import MONDAY, panel_of

SUBSCRIPTIONS = """
    account_id,started_at,ended_at,notice_at,end_kind,mrr
    stays,2025-01-01,,,,10
    monday,2025-01-01,2026-03-02 09:00,,voluntary,10
    week_3,2025-01-01,2026-03-22 23:00,,voluntary,10
    week_4,2025-01-01,2026-03-23 01:00,,voluntary,10
    week_13,2025-01-01,2026-05-26,,voluntary,10
    card,2025-01-01,2026-03-18,,involuntary,10
    notice,2025-01-01,2026-09-01,2026-04-07,voluntary,10
    back,2025-01-01,2026-03-10,,voluntary,10
    back,2026-03-12,,,,10
    newest,2026-11-20,,,,10
"""


def follow(tables, **options):
    with panel_of(tables, **options) as panel:
        rows = follow_rows(panel, panel.read_rows([MONDAY]))
    return {row.account_id: (row.at_risk, pd.notna(row.left_on)) for row in rows.itertuples()}


def test_each_account_is_followed_until_it_leaves_or_is_censored():
    assert follow({"subscriptions": SUBSCRIPTIONS}) == {
        "stays": (12, False),
        "monday": (1, True),
        "week_3": (3, True),
        "week_4": (4, True),
        "week_13": (12, False),
        "card": (2, False),
        "notice": (6, True),
        "back": (12, False),
    }


def test_an_immature_week_is_followed_only_as_far_as_the_grace_allows():
    found = follow({"subscriptions": SUBSCRIPTIONS}, as_of=date(2026, 3, 24))
    assert found["monday"] == (1, True)
    assert found["week_3"] == found["stays"] == (2, False)


def test_a_shopper_leaves_on_the_day_their_silence_reaches_the_horizon():
    days = {"silent": [-50, -40], "fades": [-20, -10], "later": [-50, -40, 20], "other": [200]}
    days["regular"] = list(range(-40, 200, 30))
    orders = [(who, str(MONDAY + timedelta(day)), "5") for who in days for day in days[who]]
    tables = {"orders": pd.DataFrame(orders, columns=["account_id", "ordered_at", "amount"])}
    expected = {"silent": (1, True), "fades": (3, True), "later": (8, True), "regular": (12, False)}
    assert follow(tables) == expected
    assert set(follow(tables, as_of=MONDAY + timedelta(25)).values()) == {(0, False)}


@pytest.mark.parametrize("kind", ["subscription", "orders"])
def test_leaving_inside_the_window_is_the_label(kind):
    tables = simulate(kind, 200, 30, seed=2, end=MONDAY, shape=Shape(churn=0.06, usage=1))
    with panel_of(tables, as_of=MONDAY) as panel:
        rows = read_follow_up(panel)
    assert rows["label"].isna().any() or kind == "orders"
    rows = rows[rows["week"] < pd.Timestamp(MONDAY - timedelta(weeks=7))]
    inside = rows["left_on"] < rows["week"] + timedelta(30)
    assert inside.sum() > 50
    # A notice withdrawn after its label matured is the one difference.
    assert (inside != (rows["label"] == 1)).sum() <= 0.03 * inside.sum() * (kind != "orders")


def test_a_leaver_inside_a_call_episode_stands_for_those_who_were_saved():
    day = pd.Timestamp(MONDAY)
    rows = pd.DataFrame(
        {"account_id": list("abcd"), "left_on": [day, day, day + timedelta(35), None]}
    )
    episodes = rows[["account_id"]].assign(
        week=day, ends=day + timedelta(35), arm=["call", "holdout", "call", "call"]
    )
    assert weigh_leavers(rows, episodes, 0.2).tolist() == [1.25, 1, 1, 1]
