"""The Data page's tabs and forms in a real browser, on a phone and in the dark."""

import pandas as pd
import pytest
from playwright.sync_api import expect

from accounts.models.sources import DataSource
from accounts.services.imports import import_frames
from tests.browser import check_page

pytestmark = pytest.mark.browser
PAGES = ["", "readiness/", "unmatched/", "matched/", "sources/", "sources/new/", "history/"]


def test_every_page_fits_a_phone_and_a_mapping_can_be_made(
    live_server, transactional_db, team, browse
):
    ids, names = ["c1", "c2"], ["Northwind Traders", "Contoso"]
    senders = ["Contoso", "Northwind Trader"]
    import_frames(
        {
            "subscriptions": pd.DataFrame({"account_id": ids, "started_at": "2026-01-05"}),
            "accounts": pd.DataFrame({"account_id": ids, "name": names}),
            "tickets": pd.DataFrame({"match_name": senders, "created_at": "2025-02-02"}),
            "usage": pd.DataFrame({"account_id": ids, "occurred_at": "2025-02-02"}),
        }
    )
    DataSource.objects.create(name="Exports", folder="/srv/exports", error="It cannot be read.")
    phone = {"viewport": {"width": 390, "height": 800}, "color_scheme": "dark"}
    page = browse(live_server.url, "admin", **phone)
    for path in [*PAGES, "erase/?q=o", "erase/?account=c1"]:
        page.goto(f"/data/{path}")
        check_page(page)

    page.goto("/data/")
    rows = b"Kunde,Wann,Lage\nc1,2026-01-05,gut\n"
    file = {"name": "zahlungen.csv", "mimeType": "text/csv", "buffer": rows}
    page.get_by_label("Drop files here").set_input_files(file)
    expect(page.get_by_role("button", name="Import")).to_be_disabled(timeout=30_000)
    page.get_by_role("link", name="Change mapping").click()
    page.get_by_label("Table", exact=True).select_option("payments")
    for ours, theirs in {"account_id": "Kunde", "attempted_at": "Wann", "status": "Lage"}.items():
        page.get_by_label(f"Column for {ours}").select_option(label=theirs)
    page.get_by_role("button", name="Update preview").click()
    page.get_by_label("Meaning of gut").select_option("paid")
    check_page(page)
    page.get_by_role("button", name="Done").click()
    expect(page.get_by_role("row", name="c1 5 Jan 2026 paid")).to_be_visible(timeout=30_000)
    expect(page.get_by_role("button", name="Import")).to_be_enabled()
