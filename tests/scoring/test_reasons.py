import re
from itertools import product
from random import Random

import pandas as pd
import pytest

from scoring.core.features import DECLARED, describe_feature
from scoring.core.features.columns import find_twins
from scoring.core.features.feature import Facts
from scoring.core.features.tone import LINES
from scoring.core.reasons import describe_stake, pick_reasons

MIX = {"events_28d": 111, "events_earlier": 250, "event_share:run_report": 0}


@pytest.mark.parametrize(
    ("name", "row", "sentence"),
    [
        (
            "users_30d",
            {"users_before": 14, "users_30d": 5},
            "Monthly active users fell from 14 to 5 in 8 weeks",
        ),
        ("users_30d", {"users_before": 5, "users_30d": 14}, None),
        (
            "oldest_urgent_days",
            {"oldest_urgent_days": 1},
            "A high-priority ticket has been open for 1 day",
        ),
        ("tickets_30d", {"tickets_30d": 0}, None),
        (
            "days_to_renewal",
            {"days_to_renewal": 9, "term_months": 12},
            "The annual contract renews in 9 days",
        ),
        (
            "spend_slope",
            {"spend_fall": 0.5, "last_payment": 600, "peak_payment": 1200},
            "The last payment was €600, down from €1,200",
        ),
        (
            "silence_ratio",
            {"days_since_order": 40, "usual_gap_days": 9.2, "order_days_365d": 12},
            "31 days overdue: no order for 40 days, and usually orders every 9 days",
        ),
        ("events_trend_2w", {"usual_weekly_events": 40, "events_7d": 12, "season_7d": 0.5}, None),
        (
            "events_trend_2w",
            {"usual_weekly_events": 40, "events_7d": 12, "season_7d": 1.1},
            "12 actions last week, against a usual 40",
        ),
        ("event_mix_shift", MIX | {"event_usual:run_report": 0}, None),
        (
            "event_mix_shift",
            MIX | {"event_usual:run_report": 30},
            "Stopped using “run report”: none in 4 weeks, against a usual 30",
        ),
        (
            "days_to_renewal",
            {"days_to_renewal": 9, "term_months": 12, "tenure_days": 356},
            "The annual contract renews in 9 days, for the first time",
        ),
    ],
)
def test_a_sentence_is_told_only_when_its_numbers_bear_it_out(name, row, sentence):
    assert DECLARED[name].say(Facts(row, "EUR")) == sentence


def test_missing_numbers_make_no_sentence():
    assert {feature.say(Facts({})) for feature in DECLARED.values()} == {None}


def test_reasons_come_from_different_groups_with_the_actionable_first():
    row = {"tenure_days": 40, "days_since_use": 20, "tickets_30d": 3, "unpaid_days": 2}
    by_effect = ["tenure_days", "days_since_use", "events_7d", "tickets_30d", "unpaid_days"]
    reasons = pick_reasons([DECLARED[name] for name in by_effect], Facts(row))
    assert [reason["text"] for reason in reasons] == [
        "3 tickets in the last 30 days",
        "No activity for 20 days",
        "Paying for only 40 days",
    ]


def test_an_account_with_no_warning_sign_is_described_by_its_stake():
    facts = Facts({"days_to_renewal": 9}, "USD")
    large, small = (describe_stake(facts, value, 20_000)["text"] for value in (48_000, 900))
    assert large == "Large account at $48,000 a year, renews in 9 days"
    assert small == "Worth $900 a year, renews in 9 days"


def test_a_users_column_is_spelt_as_words():
    feature = describe_feature("MonthlyCharges", "table", typical=70.35)
    sentence = feature.say(Facts({"MonthlyCharges": 104.8}))
    assert sentence == "Monthly charges: 104.8, against a typical 70.35"


def test_a_column_that_repeats_another_is_its_twin():
    columns = {"tenure": [1, 2, 3, 4], "logins": [3, 1, 4, 2], "flat": 1, "paid": [5, 9, 70, 80]}
    assert find_twins(pd.DataFrame(columns)) == {"paid": "tenure"}


class PartlyStale(dict):
    """A row in which any fact may be missing while the others are not."""

    def __init__(self, seed):
        self.random = Random(seed)

    def get(self, name, default=None):
        known = ["a line"] if name in LINES else [0.2, 1, 3, 12, 40, 400]
        return self.setdefault(name, self.random.choice([*known, *[float("nan")] * 2]))


def test_no_sentence_quotes_a_missing_number():
    sentences = {name: feature.tell for name, feature in DECLARED.items()}
    sentences["stake"] = lambda facts: describe_stake(facts, 10, 5)["text"]
    for (name, say), seed in product(sentences.items(), range(150)):
        text = say(Facts(PartlyStale(seed), "USD")) or ""
        assert not re.search(r"(?i)(\b|\$)nan\b", text), (name, text)
