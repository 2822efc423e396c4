"""Mappings that a person gives, and presets for other systems' exports."""

import json

import pytest
from django.core.management import CommandError

from accounts.models.account import Account

STRIPE = (
    "id,Customer ID,Customer Name,Customer Email,Plan,Quantity,Currency,Interval,Amount,Status,"
    "Start Date (UTC),Current Period End (UTC),Canceled At (UTC),Cancel At Period End,"
    "Ended At (UTC),Cancellation Reason"
    '|sub_1,cus_1,Acme,ap@acme.com,pro,2,usd,year,"600,00",active,2025-06-01 09:00,'
    "2026-06-01 09:00,2026-02-20 10:00,false,,cancellation_requested"
    '|sub_2,cus_2,Bolt,ap@bolt.io,pro,1,usd,month,"29,00",canceled,2025-06-01 09:00,'
    "2026-02-01 09:00,2026-01-10 10:00,false,2026-01-10 10:00,payment_failed"
    '|sub_3,cus_3,Never,a@b.io,pro,1,usd,month,"29,00",incomplete_expired,2025-06-01 09:00,,,,,'
)


def test_a_mapping_translates_scales_filters_and_is_remembered(load, ask):
    header = "Org,When,State,Cents,Live"
    load(
        "a.csv",
        f"{header}|a,2026-01-05,OK,1250,1|b,2026-01-05,OK,1,0",
        *("--table=payments", "--map=account_id=org", "--map=attempted_at=When"),
        *("--map=status=State", "--map=amount=Cents", "--translate=status:OK=paid"),
        *("--scale=amount=0.01", "--where=Live=1", "--set=currency=eur"),
    )
    later = f"Extra,{header}|x,c,2026-01-06,failed,300,TRUE|x,d,2026-01-06,OK,1,FALSE"
    assert "remembered" in load("b.csv", later)
    assert ask("SELECT account_id, status, amount, currency FROM payments") == [
        ("a", "paid", 12.5, "EUR"),
        ("c", "failed", 3, "EUR"),
    ]
    with pytest.raises(CommandError, match="not clear which table"):
        load("b.csv", later, "--forget")


@pytest.mark.parametrize(
    "option, cause",
    [
        ("--map=Customer=account_id", "no column called customer. Ours comes first"),
        ("--map=account_id=Nope", "no column called Nope"),
        ("--translate=status:odd=fine", "status cannot be fine"),
        ("--table=bills", "no table called bills"),
        ("--dry-run", "'odd' is none of paid, failed, refunded.*--translate 'status:odd=paid'"),
    ],
)
def test_a_wrong_mapping_is_explained(load, option, cause):
    with pytest.raises(CommandError, match=cause):
        load("payments.csv", "account_id,attempted_at,status|a,2026-01-05,odd", option)


def test_a_cancelled_subscription_needs_an_end(load):
    with pytest.raises(CommandError, match="cancelled but has no end date"):
        load("subscriptions.csv", "account_id,started_at,status|a,2026-01-05,cancelled")


def test_a_stripe_cancellation_is_a_notice_until_the_period_ends(load, ask, command):
    load("export.csv", STRIPE)
    command("configure", "timezone=Europe/Paris")
    assert ask("SELECT notice_at, ended_at, end_kind, mrr FROM subscriptions") == [
        ("2026-02-20 11:00:00", "2026-06-01 11:00:00", "voluntary", 100),
        ("2026-01-10 11:00:00", "2026-01-10 11:00:00", "involuntary", 29),
    ]
    assert Account.objects.get(id="cus_1").name == "Acme"
    assert "cus_1" in command("export", "labels", "--week", "2026-02-16")
    assert "cus_1" not in command("export", "labels", "--week", "2026-02-23")


def test_a_stripe_invoice_and_its_payment_count_once(load, ask):
    load(
        "invoices.csv",
        "id,Customer,Date (UTC),Total,Amount Paid,Status|in_1,cus_1,2026-01-05 09:00,5,5,paid"
        "|in_2,cus_1,2026-02-05 09:00,6,0,uncollectible|in_3,cus_1,2026-03-05 09:00,7,0,draft",
    )
    load(
        "unified.csv",
        "id,Created date (UTC),Amount,Amount Refunded,Status,Customer ID,Invoice ID"
        "|ch_1,2026-01-05 10:00:00,5.00,0.00,Paid,cus_1,in_1",
    )
    assert ask("SELECT payment_id, status FROM payments ORDER BY 1") == [
        ("ch_1", "paid"),
        ("in_2", "failed"),
    ]


def test_zendesk_priority_counts_from_its_import_unless_fixed(load, ask, command):
    header = "Id,Requester email,Organization,Subject,Status,Priority,Created at,Solved at"
    load("export.csv", f"{header}|1,a@acme.com,Acme,Help,Open,Urgent,2020-01-05 09:00,-")
    query = "SELECT priority, priority_from > created_at, resolved_at FROM tickets"
    assert ask(query) == [("urgent", True, None)]
    command("configure", "fixed_columns=priority")
    assert ask(query) == [("urgent", False, None)]


MIXPANEL = {"time": 1767603600, "distinct_id": "u", "$insert_id": "i", "company_id": 7}
SEGMENT = {"messageId": "m", "type": "page", "timestamp": "2026-01-05T09:00:00.000Z", "userId": "u"}
EXPORTS = {
    "Chargebee subscriptions": (
        "id,customer_id,status,billing_period,billing_period_unit,plan_amount,currency_code,"
        "started_at,cancelled_at,cancel_reason"
        "|s,c,cancelled,3,month,15000,JPY,1735689600,1767225600,not_paid",
        "mrr, ended_at, end_kind FROM subscriptions",
        (5000, "2026-01-01 00:00:00", "involuntary"),
    ),
    "HubSpot companies": (
        "Record ID,Company name,Company owner,Create Date,Country/Region|9,Acme,Sam,,Peru",
        "account_id, name, owner, region FROM accounts",
        ("9", "Acme", "Sam", "Peru"),
    ),
    "Salesforce case report": (
        "Open cases|As of today||Case Number,Account Name,Date/Time Opened,Priority"
        '|0001,Acme,"1/15/2026, 2:30 PM",Medium||Grand Totals (1 record)|Copyright (c) 2026',
        "ticket_id, created_at, priority FROM tickets",
        ("0001", "2026-01-15 14:30:00", "normal"),
    ),
    "Mixpanel events (raw)": (
        "|".join([json.dumps({"event": "open", "properties": MIXPANEL})] * 2),
        "account_id, occurred_at, user_id FROM usage",
        ("7", "2026-01-05 09:00:00", "u"),
    ),
    "Segment events (raw)": (
        "|".join([json.dumps(SEGMENT | {"context": {"groupId": "g"}})] * 2),
        "account_id, occurred_at, event FROM usage",
        ("g", "2026-01-05 09:00:00", "page"),
    ),
    "Fivetran: Stripe invoice": (
        "id,_fivetran_synced,customer_id,amount_due,attempt_count,total,currency,created,status"
        "|in_1,2026-02-01,c,1000,1,1000,usd,2026-01-05,paid",
        "amount, currency FROM payments",
        (10, "USD"),
    ),
    "Fivetran: Zendesk ticket": (
        "id,_fivetran_synced,organization_id,requester_id,subject,status,created_at,updated_at"
        "|1,2026-02-01,7,8,Help,solved,2026-01-05,2026-01-06",
        "account_id, resolved_at FROM tickets",
        ("7", "2026-01-06 00:00:00"),
    ),
}


@pytest.mark.parametrize("title", EXPORTS)
def test_an_unedited_export_is_recognised(load, ask, title):
    text, query, expected = EXPORTS[title]
    assert f"Read as: {title}." in load("export.txt", text)
    assert ask(f"SELECT {query}") == [expected]
