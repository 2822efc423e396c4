import json
from datetime import date, datetime

import pandas as pd
import pytest
from django.core.management import CommandError

from accounts.core.settings import Settings
from accounts.core.store import store_frames
from accounts.services.imports import import_frames
from scoring.core.readiness import assess_readiness
from tests.team import sign_in

TODAY = date(2026, 4, 10)


def make_frame(*lines):
    header, *rows = (line.split(",") for line in lines)
    return pd.DataFrame(rows, columns=header)


SUBSCRIPTIONS = make_frame(
    "account_id,subscription_id,started_at,notice_at,ended_at,end_kind,mrr,plan",
    "stays,s1,2025-06-01,,,,10,pro",
    "left,s2,2025-06-01,2026-03-02,2026-03-20,,100,pro",
    "unpaid,s3,2025-06-01,,2026-03-05,involuntary,20,pro",
    "switched,s4,2025-06-01,,2026-03-10,voluntary,30,pro",
    "switched,s5,2026-03-12,,,,30,pro",
    "earlier,s6,2025-06-01,,2026-02-27,voluntary,40,pro",
    "new,s7,2026-04-08,,,,50,pro",
    "backwards,s8,2025-06-01,,2025-01-01,,60,pro",
)


def assess(folder, settings=None, **tables):
    store = store_frames(folder, tables, imported_at=datetime(2026, 4, 10))
    return assess_readiness(store, settings or Settings(), TODAY)


def test_last_months_leavers_are_those_that_billing_would_list(tmp_path):
    report = assess(tmp_path, subscriptions=SUBSCRIPTIONS)
    assert report.leavers_title == "Left in March 2026"
    assert [(r.account_id, r.value, r.notice_on, r.day, r.involuntary) for r in report.recent] == [
        ("left", 1200, date(2026, 3, 2), date(2026, 3, 20), False),
        ("unpaid", 240, None, date(2026, 3, 5), True),
    ]
    assert "Only 2 of the accounts left" in report.verdict
    assert report.notes[0].startswith("1 of 4 ended subscriptions have no end_kind")
    assert "only today's value: plan, mrr." in report.notes[1]
    assert {"usage", "tickets", "payments"} <= report.missing.keys()


def test_rows_that_make_no_sense_are_counted(tmp_path):
    usage = make_frame(
        "subscription_id,occurred_at",
        *("s1,2025-01-01", "s1,2025-05-15", "s5,2025-12-01", "s1,2026-01-01", "s1,2030-01-01"),
    )
    report = assess(
        tmp_path,
        Settings(fixed_columns=("plan", "mrr")),
        subscriptions=SUBSCRIPTIONS,
        accounts=make_frame("account_id,created_at", "stays,2025-05-01"),
        usage=usage,
        tickets=make_frame("account_id,created_at,resolved_at", "left,2026-02-10,2026-01-10"),
    )
    assert {(o.source, o.problem): (o.rows, o.total, o.example) for o in report.oddities} == {
        ("usage", "are dated before the subscription that they name"): (3, 5, "stays"),
        ("usage", "are dated before the account's first subscription"): (2, 5, "stays"),
        ("usage", "are dated before the account signed up"): (1, 5, "stays"),
        ("usage", "are dated in the future"): (1, 5, "stays"),
        ("subscriptions", "end before they start"): (1, 8, "backwards"),
        ("tickets", "were resolved before they were opened"): (1, 1, "left"),
    }
    assert "usage.user_id" in report.missing and "usage" not in report.missing
    assert len(report.notes) == 1


def test_a_shop_is_told_its_gaps_and_who_fell_silent(tmp_path):
    days = pd.date_range("2025-10-01", "2026-04-09", freq="10D").strftime("%Y-%m-%d")
    rows = [f"loyal,{day},5" for day in days] + [f"gone,{day},9" for day in days[:-5]]
    report = assess(tmp_path, orders=make_frame("account_id,ordered_at,amount", *rows))
    assert "end within 10 days" in report.notes[0]
    assert [(r.account_id, str(r.day)) for r in report.recent] == [("gone", days[-6])]


def test_a_ready_made_table_needs_no_dates(tmp_path):
    rows = make_frame("account_id,churned,logins", "a,1,0", "b,0,5", "c,,2")
    report = assess(tmp_path, snapshots=rows)
    assert (report.accounts, report.churn, report.first_week) == (1, 0.5, None)
    assert [leaver.account_id for leaver in report.recent] == ["a"]


def test_the_command_and_the_page_name_leavers_and_follow_the_data(command, team):
    admin = sign_in(team.admin)
    with pytest.raises(CommandError, match="Import one"):
        command("readiness")
    assert "cannot be checked yet" in admin.get("/data/readiness/").text
    names = make_frame("account_id,name", "left,<b>Left</b> [Ltd]")
    import_frames({"subscriptions": SUBSCRIPTIONS[:6], "accounts": names})
    assert "<b>Left</b> [Ltd]" in command("readiness")
    assert "&lt;b&gt;Left" in admin.get("/data/readiness/").text
    import_frames({"subscriptions": SUBSCRIPTIONS[7:]})
    assert json.loads(command("readiness", "--json"))["oddities"][0]["example"] == "backwards"
