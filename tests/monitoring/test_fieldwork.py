from datetime import date, timedelta

import pandas as pd
import pytest

from monitoring.core import fieldwork

WEEKS = pd.date_range("2026-01-05", periods=10, freq="7D")


def make_work(**changes):
    usual = {"listed": 200, "held_out": 50, "breaches": 0, "first_calls": 190}
    work = pd.DataFrame(usual, WEEKS)
    for name, latest in changes.items():
        work.loc[WEEKS[-len(latest) :], name] = latest
    return work


def test_calls_count_inside_their_episode_and_a_customers_own_call_is_no_breach():
    arms = ["call", "call", "call", "holdout", "holdout", "holdout"]
    episodes = pd.DataFrame(
        {"account_id": list("abcdef"), "arm": arms, "week": WEEKS[1], "ends": WEEKS[6]}
    )
    calls = pd.DataFrame(
        [
            ("a", WEEKS[1], False, False),
            ("a", WEEKS[2], False, True),
            ("b", WEEKS[2], False, False),
            ("c", WEEKS[1] - timedelta(1), False, True),
            ("d", WEEKS[3], False, False),
            ("e", WEEKS[3], True, True),
            ("f", WEEKS[6], False, True),
        ],
        columns=["account_id", "day", "inbound", "reached"],
    )
    work = fieldwork.count_work(fieldwork.attach_calls(episodes, calls), {WEEKS[1].date(): 4})
    assert work.to_dict("records") == [
        {"listed": 3, "called": 2, "reached": 1, "held_out": 3, "breaches": 1, "first_calls": 5}
    ]


@pytest.mark.parametrize(
    ("changes", "kinds"),
    [
        ({}, []),
        ({"breaches": [1]}, ["holdout_breached"]),
        ({"breaches": [1, 0, 0, 0, 0, 0]}, []),
        ({"breaches": [20] * 3}, ["holdout_eroded"]),
        ({"held_out": [20]}, ["holdout_shrank"]),
        ({"held_out": [0] * 4}, ["holdout_eroded"]),
        ({"held_out": [0] * 10}, []),
        ({"first_calls": [90, 90, 90, 5]}, ["capacity_mismatch"]),
        ({"first_calls": [300] * 4}, ["capacity_mismatch"]),
        ({"first_calls": [5]}, []),
        ({"first_calls": [0] * 10}, []),
        ({"first_calls": [60] * 4, "listed": [64] * 4}, []),
    ],
)
def test_the_holdout_and_the_teams_pace_alert(changes, kinds):
    work, tuesday = make_work(**changes), date(2026, 3, 10)
    findings = fieldwork.check_holdout(work) + fieldwork.check_capacity(work, 200, tuesday)
    assert [finding.kind for finding in findings] == kinds
