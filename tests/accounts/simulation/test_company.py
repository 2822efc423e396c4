from datetime import date

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from sklearn.metrics import roc_auc_score

from accounts.core.errors import Refused
from accounts.core.simulation import Company, Fault, Shape, Shop, join_tables, simulate
from accounts.core.simulation.days import find_renewal, to_date, to_day

QUIET = {"usage": 0, "tickets": 0}
DAY = pd.Timedelta(days=1)


def keep_latest(frame):
    """What an import would hold: a resent ticket or order replaces the earlier one."""
    for key, field in (("ticket_id", "resolved_at"), ("order_id", "delivered_at")):
        if key in frame:
            finished = frame[key][frame[field].notna()]
            frame = frame[frame[field].notna() | ~frame[key].isin(finished)]
    return frame.sort_values(list(frame), ignore_index=True)


@pytest.mark.parametrize("world", [Company, Shop])
def test_step_size_and_looking_at_the_truth_change_nothing(world):
    at_once, stepped, parts = world(300, seed=1).advance(6), world(300, seed=1), []
    for weeks in (1, 3, 2):
        stepped.reveal()
        parts.append(stepped.advance(weeks))
    joined = join_tables(parts)
    assert joined["tickets"]["ticket_id"].duplicated().any()
    for name, frame in at_once.items():
        assert_frame_equal(keep_latest(joined[name]), keep_latest(frame))
    assert not world(300, seed=2).advance(6)["tickets"].equals(at_once["tickets"])


@pytest.mark.parametrize("world", [Company, Shop])
def test_rows_are_dated_inside_their_week(world):
    business = world(500)
    business.advance(2)
    start, tables = pd.Timestamp(business.monday), business.advance()
    for frame in tables.values():
        times = frame.select_dtypes("datetime")
        happened = times.drop(columns=["renews_at", "ends_at", "promised_at"], errors="ignore")
        assert happened.max(axis=1).between(start, start + 7 * DAY, inclusive="left").all()
        assert frame["account_id"].isin(business.list_accounts()["account_id"]).all()


@pytest.mark.parametrize(("world", "table"), [(Company, "usage"), (Shop, "orders")])
def test_calls_change_only_the_called(world, table):
    quiet, calling = world(400), world(400)
    called = quiet.advance(4)["accounts"]["account_id"][::2]
    calling.advance(4)
    without, with_calls = quiet.advance(8), calling.advance(8, called=called)
    assert not without[table].equals(with_calls[table])
    for name in without:
        others = [t[name][~t[name]["account_id"].isin(called)] for t in (without, with_calls)]
        assert_frame_equal(*map(keep_latest, others))


def read_labels(changes, monday, horizon):
    """The population and labels, read plainly from each account's main subscription."""
    labels, end = {}, monday + horizon * DAY
    histories = {}
    for row in changes.dropna(subset="seats").itertuples():
        histories.setdefault(row.account_id, []).append(row)
    for account, rows in histories.items():
        past = [row for row in rows if row.changed_at < monday]
        if not past or past[-1].status not in ("active", "past_due") or pd.notna(past[-1].ends_at):
            continue
        labels[account], long_notice, given = False, False, False
        for row in rows[len(past) :]:
            if row.changed_at >= end + 5 * DAY:
                break
            if row.status == "cancelled":
                labels[account] |= long_notice or (
                    row.end_kind == "voluntary" and row.changed_at < end
                )
            elif pd.isna(row.ends_at):
                long_notice = given = False
            elif not given:
                given = True
                notice = row.ends_at - row.changed_at
                long_notice = row.changed_at < end and notice > (horizon - 7) * DAY
        labels[account] |= long_notice
    return labels


@pytest.mark.parametrize("horizon", [30, 90])
@pytest.mark.parametrize("calls", [False, True])
def test_the_foreseen_outcome_is_the_label_in_the_tables(horizon, calls):
    company = Company(1200, seed=3, shape=Shape(churn=0.08, **QUIET))
    past = company.advance(6)
    truth = company.reveal(horizon).set_index("account_id")
    monday = pd.Timestamp(company.monday)
    future = company.advance(horizon // 7 + 2, called=truth.index if calls else [])
    labels = read_labels(join_tables([past, future])["subscription_changes"], monday, horizon)
    assert sum(labels.values()) > 30
    assert labels == truth["would_leave_if_called" if calls else "would_leave"].to_dict()


@pytest.fixture(scope="module")
def truth():
    company, weeks = Company(10_000, seed=4, shape=Shape(**QUIET)), []
    for _ in range(6):
        company.advance(5)
        weeks.append(company.reveal())
    return pd.concat(weeks)


def test_true_risk_is_calibrated_and_is_not_the_outcome(truth):
    assert 0.017 < truth["would_leave"].mean() < 0.023
    assert 0.8 < roc_auc_score(truth["would_leave"], truth["risk"]) < 0.9
    for _, band in truth.groupby(np.digitize(truth["risk"], (0.02, 0.12, 0.2))):
        expected = band["risk"].sum()
        assert abs(band["would_leave"].sum() - expected) < 3 * expected**0.5


def test_calls_save_three_in_ten_and_some_ways_more_than_others(truth):
    leavers = truth[truth["would_leave"]]
    saved = ~leavers["would_leave_if_called"]
    assert saved.mean() == pytest.approx(0.3, abs=0.04)
    by_way = saved.groupby(leavers["way"]).mean()
    assert by_way["escalation"] > by_way["decline"] > by_way["fade"]


def test_the_population_holds_its_size(truth):
    assert truth.groupby("week").size().between(9500, 10_500).all()


@pytest.mark.parametrize(("effect", "kept"), [("none", 1), ("same", 0.6)])
def test_the_effect_can_be_equal_or_absent(effect, kept):
    truth = Company(300, shape=Shape(effect=effect, save_rate=0.4)).reveal()
    assert np.allclose(truth["risk_if_called"], kept * truth["risk"])


def test_a_saved_account_stays_for_months_and_a_follow_up_is_no_second_chance():
    company = Company(500, shape=Shape(churn=0.1, effect="same", save_rate=0.5, **QUIET))
    before = company.reveal(90)
    saved = before["account_id"][before["would_leave"] & ~before["would_leave_if_called"]]
    company.advance(called=before["account_id"])
    after = company.reveal(90).set_index("account_id")
    assert len(saved) > 20
    assert after["risk"].reindex(saved).max() == 0
    called = after[after.index.isin(before["account_id"])]
    assert (called["risk_if_called"] == called["risk"]).all()


def test_the_shops_truth_is_calibrated_and_matches_its_orders():
    shop = Shop(3000, seed=5)
    past = shop.advance(12)["orders"].query("quantity > 0")
    truth, monday = shop.reveal().set_index("account_id"), pd.Timestamp(shop.monday)
    recent = past[past["ordered_at"] >= monday - 60 * DAY]
    days = recent["ordered_at"].dt.date.groupby(recent["account_id"]).nunique()
    assert set(days.index[days >= 2]) == set(truth.index)
    orders = shop.advance(5)["orders"].query("quantity > 0")
    buyers = orders["account_id"][orders["ordered_at"].between(monday, monday + 30 * DAY)]
    assert (truth["would_leave"] == ~truth.index.isin(buyers)).all()
    assert truth["would_leave"].mean() == pytest.approx(truth["risk"].mean(), abs=0.02)
    assert set(truth["way"]) == {"none", "drifted", "late delivery", "refund"}


def test_both_subscription_tables_tell_one_story():
    company = Company(1500, seed=6, shape=Shape(churn=0.05, **QUIET))
    changes = company.advance(30)["subscription_changes"]
    held, now = company.list_subscriptions(), pd.Timestamp(company.monday)
    assert set(changes["status"]) == {"trial", "active", "past_due", "paused", "cancelled"}
    assert set(held["end_kind"].dropna()) == {"voluntary", "involuntary"}
    assert not changes.duplicated(["subscription_id", "changed_at"]).any()
    assert set(held["subscription_id"]) == set(changes["subscription_id"])
    in_force = held[
        held["ended_at"].isna() & ~(held["trial_ends_at"] >= now) & (held["status"] != "paused")
    ]
    assert set(in_force["account_id"]) == set(company.reveal()["account_id"])
    noticed = held.dropna(subset="notice_at")
    assert (noticed["ended_at"] - noticed["notice_at"]).between(0 * DAY, 366 * DAY).all()
    assert held["notice_at"][held["ended_at"] >= now].notna().all()


def test_snapshots_leave_immature_labels_blank():
    rows = simulate("table", 300, weeks=8, end=date(2026, 3, 2))["snapshots"]
    known = rows.groupby("snapshot_date")["churned"].count() > 0
    assert known.tolist() == [True] * 3 + [False] * 5
    assert known.index[-1] == pd.Timestamp("2026-03-02")


def test_a_renewal_keeps_its_day_of_the_month_where_the_month_has_it():
    started, terms = np.full(2, to_day(date(2024, 1, 31))), np.array([1, 12])
    renewals = find_renewal(started, terms, to_day(date(2025, 1, 31)))
    assert [to_date(day) for day in renewals.tolist()] == [date(2025, 2, 28), date(2026, 1, 31)]


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: Company(start=date(2026, 3, 3)), "Monday"),
        (lambda: Company(10).advance(called=["A999999"]), "A999999 is not an account"),
        (lambda: Company(10).advance(called={"A100001": "cake"}), "no offer called cake"),
        (lambda: Company(fault=Fault("source_stops", date(2026, 3, 2))), "use damage"),
        (lambda: Shape(churn=2), "churn must be"),
    ],
)
def test_mistakes_are_named(attempt, message):
    with pytest.raises(Refused, match=message):
        attempt()
