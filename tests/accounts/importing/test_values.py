"""Dates, money and ids as people write them."""

import random
from datetime import datetime, timedelta

import pytest
from django.core.management import CommandError

from accounts.core.reading import casting, formats


def list_orders(**columns):
    """An orders file, with a row for each of the given values."""
    count = len(next(iter(columns.values())))
    columns = {"account_id": ["a"] * count, "ordered_at": ["2026-01-05"] * count} | columns
    return "|".join(map(";".join, [columns, *zip(*columns.values(), strict=True)]))


def test_money_is_read_whatever_its_marks(load, ask):
    spelled = ["JPY 5000", "29,00", "1,234.50", "1.234,50", "(12.5)", "1 200,5", "7-", "1'000"]
    load("orders.csv", list_orders(amount=spelled))
    assert ask("SELECT amount FROM orders") == [5000, 29, 1234.5, 1234.5, -12.5, 1200.5, -7, 1000]


def test_an_annual_price_becomes_monthly_revenue(load, ask):
    load("subscriptions.csv", "account_id,started_at,price,interval|a,2026-01-05,1200,annual")
    assert ask("SELECT mrr, interval_months FROM subscriptions") == [(100, 12)]


def test_a_price_without_an_interval_is_for_the_fixed_term(load, ask):
    load("subscriptions.csv", "account_id,ValidFrom,ValidTo,price|a,2026-01-05,2026-07-05,1200")
    assert ask("SELECT mrr FROM subscriptions") == [200]


def test_every_usual_spelling_of_a_time(load, ask):
    spelled = [
        *("2026-03-04T14:05", "2026/3/4 2:05 PM", "4 March 2026 14:05", "04-Mar-26 14:05:00"),
        *("Wednesday, March 4th, 2026 at 2:05pm", "4. März 2026 14:05", "20260304T140500Z"),
        *("2026-03-04 15:05:00 +0100", "2026-03-04T09:05:00.000-05:00", "2026-03-04 09:05 EST"),
        *("Wed, 04 Mar 2026 14:05:00 GMT", "1772633100", "1772633100000", "46085.586805556"),
    ]
    load("orders.csv", list_orders(ordered_at=spelled))
    assert ask("SELECT ordered_at FROM orders") == ["2026-03-04 14:05:00"] * len(spelled)


def test_what_is_not_a_date_is_never_read_as_one(load):
    spelled = ["2026-02-30", "2026-03", "17", "infinity", "2026-03-04 25:00", "9999-12-31"]
    spelled += ["2026-03-04 13:00 PM", "2026-03-04 10:00 XYZ", "0026-03-04", "soon", "31/31/2026"]
    with pytest.raises(CommandError, match=f"{len(spelled)} rows cannot be read"):
        load("orders.csv", list_orders(ordered_at=spelled))


@pytest.mark.parametrize(
    "column, value, setting, expected",
    [
        ("ordered_at", "03/04/2026", "date_order=dmy", "2026-04-03 00:00:00"),
        ("ordered_at", "26-03-02", "date_order=ymd", "2026-03-02 00:00:00"),
        ("amount", "1.234", "decimal_mark=,", 1234),
    ],
)
def test_doubt_is_refused_until_a_setting_settles_it(
    load, ask, command, column, value, setting, expected
):
    with pytest.raises(CommandError, match=f"row 2, column {column}: {value}.*{setting}"):
        load("orders.csv", list_orders(**{column: [value]}))
    command("configure", setting)
    load("orders.csv", list_orders(**{column: [value]}))
    assert ask(f"SELECT {column} FROM orders") == [expected]


def test_a_column_in_two_date_orders_is_refused_even_when_skipping(load):
    with pytest.raises(CommandError, match="one order"):
        load("orders.csv", list_orders(ordered_at=["13/01/2026", "01/13/2026"]), "--skip-bad-rows")


def test_values_past_the_sample_still_decide(load, ask, command, monkeypatch):
    monkeypatch.setattr(casting, "SAMPLE_ROWS", 3)
    monkeypatch.setattr(formats, "LARGE_BYTES", 0)
    command("configure", "date_order=mdy")
    days, amounts = ["03/04/2026"] * 5 + ["13/04/2026"], ["5"] * 4 + ["1.234", "2,5"]
    load("orders.csv", list_orders(ordered_at=days, amount=amounts, account_id=[*"12345", "007"]))
    assert ask("SELECT account_id, ordered_at, amount FROM orders")[-2:] == [
        ("5", "2026-04-03 00:00:00", 1234),
        ("007", "2026-04-13 00:00:00", 2.5),
    ]


def test_a_second_currency_past_the_sample_is_noticed(load, monkeypatch):
    monkeypatch.setattr(casting, "SAMPLE_ROWS", 2)
    assert "money in EUR, USD" in load("orders.csv", list_orders(amount=["$1.50", "$2", "€3"]))


def test_ids_stay_text(load, ask):
    load("orders.csv", list_orders(account_id=["007", "7", "NA", "aB", "Ab", '="08"', "17850.0"]))
    assert ask("SELECT account_id FROM orders") == ["007", "7", "NA", "aB", "Ab", "08", "17850"]
    with pytest.raises(CommandError, match="spreadsheet has rounded it"):
        load("orders.csv", list_orders(account_id=["1.23457E+11"]))


def test_a_refund_is_negative_however_it_is_written(load, ask):
    columns = {
        "quantity": ["2", "-2", "-1"],
        "unit_price": ["3", "3", "3"],
        "amount": ["", "", "4"],
    }
    load("orders.csv", list_orders(**columns))
    assert ask("SELECT amount FROM orders") == [6, -6, -4]


@pytest.mark.parametrize(
    "seed, pattern, marks, money",
    [
        (1, "%d/%m/%Y %H:%M", ".,", "{} €"),
        (2, "%m/%d/%y %I:%M %p", ",.", "${}"),
        (3, "%d.%m.%Y %H:%M:%S", " ,", "EUR {}"),
        (5, "%Y-%m-%dT%H:%M:%S.%f+0000", ",.", "{} USD"),
        (4, "%b %d, %Y %H:%M", "'.", "{}"),
    ],
)
def test_random_dates_and_money_come_back_as_they_were(load, ask, seed, pattern, marks, money):
    draw = random.Random(seed)
    times = [datetime(2001, 1, 1) + timedelta(minutes=draw.randrange(15**6)) for _ in range(300)]
    amounts = [round(draw.uniform(-1, 1) * 10 ** draw.randrange(9), 2) for _ in times]
    swap = str.maketrans(",.", marks)
    spelled = [money.format(f"{amount:,.2f}".translate(swap)) for amount in amounts]
    load("orders.csv", list_orders(ordered_at=[t.strftime(pattern) for t in times], amount=spelled))
    expected = list(zip(map(str, times), amounts, strict=True))
    assert ask("SELECT ordered_at, amount FROM orders") == expected


@pytest.mark.parametrize("is_set_first", [True, False])
def test_the_time_zone_may_be_set_before_or_after(load, ask, command, is_set_first):
    times = ["2026-03-08T06:59:00Z", "2026-03-08T07:00:00Z", "2026-03-08 02:30", "2026-03-09"]
    command("configure", "timezone=" + ("America/New_York" if is_set_first else "Asia/Tokyo"))
    load("orders.csv", list_orders(ordered_at=times))
    command("configure", "timezone=America/New_York")
    local = ["2026-03-08 01:59:00", "2026-03-08 03:00:00", "2026-03-08 02:30:00"]
    assert ask("SELECT ordered_at FROM orders") == [*local, "2026-03-09 00:00:00"]
    load("orders.csv", list_orders(ordered_at=times))
    assert ask("SELECT count(*) FROM orders") == [4]


def test_money_is_ranked_in_one_currency_and_never_one_to_one(load, ask, command):
    days = ["2026-01-05", "2026-01-05", "2026-02-05", "2025-01-05"]
    said = load("orders.csv", list_orders(amount=["$10", "€10", "€10", "€10"], ordered_at=days))
    assert "money in EUR, USD" in said
    command("configure", "currency=USD")
    with pytest.raises(Exception, match="no exchange rate from EUR to USD"):
        ask("SELECT 1")
    load("rates.csv", "currency,date,rate|EUR,2026-01-01,1.5|eur,2026-02-01,2")
    assert ask("SELECT amount FROM orders ORDER BY ordered_at, amount") == [15, 10, 15, 20]
    assert ask("SELECT DISTINCT currency FROM orders") == ["USD"]


def test_a_money_column_named_for_a_currency_is_in_that_currency(load, ask):
    load("orders.csv", list_orders(currency=["USD", "EUR"], AUD=["1", "2"]), "--map=amount=AUD")
    assert ask("SELECT amount, currency FROM orders") == [(1, "AUD"), (2, "AUD")]
