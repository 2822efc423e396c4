"""Repeated and overlapping imports, undo, and undated values."""

import random
from collections import Counter
from datetime import date, datetime
from itertools import pairwise

import pandas as pd
import pytest

from accounts.core.calendar import list_mondays
from accounts.core.settings import Settings
from accounts.core.store import open_tables, store_frames
from accounts.core.storing.erase import erase_keys
from accounts.models.account import Account
from accounts.models.imports import Import
from accounts.selectors.store import read_store
from accounts.services.imports import import_frames, lock_store, undo_import


def test_two_tickets_in_one_minute_stay_two(load, ask):
    text = "account_id,created_at|a,2026-01-05 09:00|a,2026-01-05 09:00"
    load("tickets.csv", text)
    before = read_store().fingerprint
    assert "Already imported, and replaced: 2." in load("tickets.csv", text)
    assert ask("SELECT count(*) FROM tickets") == [2]
    assert read_store().fingerprint == before


def test_an_export_that_gains_columns_counts_nothing_twice(load, ask):
    load("usage.csv", "account_id,occurred_at|a,2026-01-05|a,2026-01-05|b,2026-01-05")
    load(
        "usage.csv", "account_id,occurred_at,event_id,source|a,2026-01-05,1,web|a,2026-01-05,2,ios"
    )
    assert ask("SELECT source FROM usage ORDER BY 1") == ["ios", "web", None]


def test_an_orders_lines_are_replaced_together(load, ask):
    header = "account_id,order_id,ordered_at,amount"
    load(
        "orders.csv",
        f"{header}|a,1,2026-01-05,5|a,1,2026-01-05,5|a,2,2026-01-05,7|a,2,2026-01-05,7",
    )
    load("orders.csv", f"{header}|a,1,2026-06-01,9")
    assert ask("SELECT amount FROM orders ORDER BY 1") == [7, 7, 9]


def test_a_repeated_event_id_counts_once(load, ask):
    load(
        "usage.csv", "account_id,occurred_at,event_id|a,2026-01-05,1|a,2026-01-05,1|b,2026-01-05,1"
    )
    assert ask("SELECT account_id, count FROM usage") == [("a", 1), ("b", 1)]


def test_a_change_is_replaced_by_subscription_and_time(load, ask):
    header = "account_id,subscription_id,changed_at,status"
    load("subscription_changes.csv", f"{header}|a,s,2026-01-05,active|a,,2026-02-05,active")
    load("subscription_changes.csv", f"{header}|a,,2026-02-05,Canceled")
    assert ask("SELECT subscription_id, status FROM subscription_changes ORDER BY changed_at") == [
        ("s", "active"),
        ("s", "cancelled"),
    ]


@pytest.mark.parametrize("seed, has_ids", [(1, True), (2, False)])
def test_random_overlapping_exports_and_undos_match_a_plain_count(db, ask, seed, has_ids):
    draw = random.Random(seed)
    events = [(draw.choice("ab"), datetime(2026, 1, draw.randint(1, 9)), n) for n in range(80)]
    exports = {}
    for _ in range(6):
        first = draw.randint(4, 7)
        rows = [row for row in events if first <= row[1].day <= first + 2]
        draw.shuffle(rows)
        frame = pd.DataFrame(rows, columns=["account_id", "occurred_at", "event_id"])
        (done,) = import_frames({"usage": frame if has_ids else frame.drop(columns="event_id")})
        exports[done.batch.id] = rows
    every = dict(exports)

    def count(parts):
        return Counter((a, str(at)) for a, at, _ in set().union(*parts.values()))

    query = "SELECT account_id, occurred_at FROM usage"
    for number in draw.sample(sorted(exports), 4):
        undo_import(number)
        del exports[number]
        assert Counter(ask(query)) == count(exports)
    assert Counter(ask(query, list(every))) == count(every)


def test_undated_values_are_recorded_at_every_import(db, ask):
    for day, plans in [(5, ["pro", "solo"]), (12, ["free", "solo"])]:
        frame = pd.DataFrame({"account_id": "a", "started_at": "2025-01-01", "plan": plans})
        import_frames({"subscriptions": frame}, datetime(2026, 1, day))
    assert ask("SELECT plan FROM subscriptions ORDER BY subscription_id") == ["free", "solo"]
    assert ask(
        "SELECT list(plan || day(imported_at) ORDER BY imported_at) FROM subscription_versions "
        "GROUP BY subscription_id ORDER BY 1"
    ) == [["pro5", "free12"], ["solo5", "solo12"]]


def test_an_accounts_file_changes_only_its_own_columns(load, ask, command):
    load("accounts.csv", "account_id,name,owner,do_not_call|a,<b>x</b>,Sam,yes")
    Account.objects.update(do_not_call_asked=True)
    load("accounts.csv", "account_id,owner|a,")
    details = Account.objects.values_list("name", "owner", "do_not_call_imported")
    assert list(details) == [("<b>x</b>", "", True)]
    assert ask("SELECT owner FROM account_versions ORDER BY imported_at") == ["Sam", None]
    command("import_data", "--undo", Import.objects.last().pk)
    assert list(details.all()) == [("<b>x</b>", "Sam", True)]
    assert "(undone)" in command("import_data", "--history")
    assert Account.objects.get().do_not_call_asked


def test_erasing_a_key_leaves_no_trace_and_disturbs_no_other_row(load, ask, home):
    header = "account_id,ticket_id,created_at,text"
    rows = "gone,1,2026-01-05,secret|gone,4,bad,secret|b,2,2026-01-05,old|b,3,2026-01-05,kept"
    load("tickets.csv", f"{header}|{rows}", "--skip-bad-rows")
    load("tickets.csv", f"{header}|b,2,2026-01-05,new")
    with lock_store() as (db, store, _):
        for batch in store.batches:
            erased = erase_keys(db, store.root, batch, ["gone"])
            Import.objects.filter(id=batch.id).update(batch=erased.to_json())
    assert ask("SELECT text FROM tickets ORDER BY 1") == ["kept", "new"]
    stored = "".join(pd.read_parquet(path).to_csv() for path in home.rglob("*.parquet"))
    assert "kept" in stored and "gone" not in stored and "secret" not in stored


def test_a_weeks_stamp_changes_only_with_its_rows(tmp_path):
    def add(store, table, *rows):
        columns = ["account_id", "occurred_at", "event_id"] if table == "usage" else None
        frame = pd.DataFrame(rows, columns=columns or ["alias", "account_id"])
        store = store_frames(store, {table: frame})
        with open_tables(store, Settings()) as engine:
            mondays = list_mondays(date(2026, 1, 5), date(2026, 1, 19))
            stamps.append(store.stamp_weeks(engine, "usage", mondays))
        return store

    stamps = []
    store = add(tmp_path, "usage", ("a", "2026-01-05", 1), ("a", "2026-01-12", 2))
    store = add(store, "usage", ("b", "2026-01-19", 3))
    store = add(store, "usage", ("a", "2026-01-20", 1))  # An event moves out of the first week.
    add(store, "aliases", ("b", "c"))
    changed = [[a != b for a, b in zip(*pair, strict=True)] for pair in pairwise(stamps)]
    assert changed == [[False, False, True], [True, False, True], [False, False, True]]
