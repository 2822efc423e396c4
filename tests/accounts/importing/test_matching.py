"""Matching other systems' keys to accounts."""

import pytest

from accounts.core.coverage import find_unmatched
from accounts.core.settings import Settings
from accounts.models.account import Account
from accounts.models.imports import Import
from accounts.selectors.store import read_store
from accounts.services.imports import undo_import
from accounts.services.matching import settle_keys

BILLING = (
    "subscription_id,account_id,started_at,mrr,Customer Name,Customer Email,org_id (metadata)"
    "|11,c1,2025-01-01,600,Acme Ltd,ap@acme.com,o-1"
    "|12,c2,2025-01-01,200,Bolt,ann@gmail.com,o-2"
    "|13,c3,2025-01-01,100,Twin,ap@twin.io,"
    "|14,c4,2025-01-01,100,Twin,ap@twin.de,"
)
TICKETS = "SELECT account_id FROM tickets ORDER BY ticket_id"


@pytest.fixture
def billing(load):
    load("subscriptions.csv", BILLING)


def list_tickets(*pairs):
    rows = (f"{n},{pair},Help,2026-01-05" for n, pair in enumerate(pairs))
    return "|".join(["Id,Organization,Requester email,Subject,Created at", *rows])


def test_names_and_domains_match_only_when_they_leave_no_doubt(billing, load, ask):
    expected = {
        "ACME LTD.,x@other.org": "c1",
        ",bob@acme.com": "c1",
        ",ann@gmail.com": "c2",
        ",joe@gmail.com": "joe@gmail.com",
        "twin,x@twin.de": "c4",
        "Twin,x@other.org": "Twin",
        "Bolt,x@acme.com": "Bolt",
    }
    said = load("export.csv", list_tickets(*expected))
    assert ask(TICKETS) == list(expected.values())
    assert "matched to 75% of accounts and 90% of revenue; 3 rows unmatched" in said


def test_rows_are_kept_and_match_once_their_account_arrives(load, ask):
    load("usage_1.csv", "subscription_id,occurred_at|11,2026-01-05|99,2026-01-05")
    load("usage_2.csv", "org_id,occurred_at|o-2,2026-01-06")
    load("subscriptions.csv", BILLING)
    assert ask("SELECT account_id FROM usage ORDER BY 1") == ["c1", "c2", "subscription 99"]


def test_another_id_of_the_same_system_is_another_account(billing, load, ask):
    load("accounts.csv", "account_id,name,email|c2,Bolt,|c9,Acme Ltd,ap@acme.com")
    assert ask("SELECT account_id FROM accounts ORDER BY 1") == ["c2", "c9"]


def test_a_matched_crm_record_brings_its_details_and_its_key(billing, load, ask):
    load(
        "crm.csv",
        "Record ID,Company name,Company owner,Company Domain Name,Do not call,Parent"
        "|71,Acme Group,Sam,www.acme.com,yes,72|72,Bolt,Pat,,no,"
        "|73,T1,A,twin.io,,|74,T2,B,twin.io,,",
    )
    load("tickets.csv", "company_id,created_at|71,2026-01-05")
    load("accounts.csv", "account_id,do_not_call|c1,no")
    assert ask(TICKETS) == ["c1"]
    acme = Account.objects.get(id="c1")
    assert (acme.owner, acme.parent_id, acme.do_not_call) == ("Sam", "c2", True)
    assert Account.objects.get(id="c3").owner == ""


def test_both_forms_of_a_salesforce_id_name_one_record(load, ask):
    load("subscriptions.csv", "account_id,started_at|001A0000006Vm9rIAC,2025-01-01")
    load(
        "tickets.csv",
        "account_id,id,created_at|001A0000006Vm9r,1,2026-01-05|001A0000006Vm9R,2,2026-01-05",
    )
    assert ask(TICKETS) == ["001A0000006Vm9rIAC", "001A0000006Vm9R"]


def test_aliases_follow_chains_survive_loops_and_keep_a_request_not_to_call(billing, load, ask):
    Account.objects.filter(id="c2").update(do_not_call_asked=True)
    load("aliases.csv", "alias,account_id|c2,old|old,c1|c3,c4|c4,c3")
    assert ask("SELECT account_id FROM subscriptions ORDER BY 1") == ["c1", "c1", "c3", "c3"]
    assert Account.objects.get(id="c1").do_not_call


def test_a_person_settles_what_is_only_likely(billing, load, ask):
    load("export.csv", list_tickets("Acme Limited,", "Bolt,", "Stranger,"))
    likely, stranger = find_unmatched(read_store(), Settings(), limit=10)
    assert (likely.key, likely.suggestions) == ("Acme Limited", [("c1", "similar name")])
    assert stranger.suggestions == []
    settle_keys({"Acme Limited": "c1", "Bolt": "", "Stranger": ""})
    assert ask(TICKETS) == ["c1", "Bolt", "Stranger"]
    assert find_unmatched(read_store(), Settings(), limit=10) == []
    undo_import(Import.objects.last().pk)
    assert ask(TICKETS) == ["Acme Limited", "c2", "Stranger"]
