"""From an empty install to a released list, in the browser alone, against `callsheet serve`."""

import re
import subprocess
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from tests.browser import check_page
from tests.exports import write_exports
from tests.panels import read_csv
from tests.team import PASSWORD

pytestmark = pytest.mark.browser
SLOW = {"timeout": 300_000}


@pytest.fixture
def welcome_link(shell):
    with shell.start("serve", "--port", 0, stdout=subprocess.PIPE) as server:
        try:
            server.stdout.readline()
            yield re.search(r"http://\S+", server.stdout.readline())[0]
        finally:
            server.terminate()


def test_unedited_stripe_and_zendesk_exports_become_a_released_list(
    welcome_link, browse, shell, tmp_path
):
    def arrive_at(heading):
        expect(page.get_by_role("heading", name=heading, level=1)).to_be_visible(**SLOW)
        check_page(page)

    files = write_exports(tmp_path, datetime.now(UTC).date(), accounts=900, weeks=52, seed=3)
    page = browse(welcome_link)
    page.get_by_label("Username").fill("admin")
    for field in page.locator("input[type=password]").all():
        field.fill(PASSWORD)
    page.keyboard.press("Enter")

    arrive_at("Add your data")
    page.get_by_label("Drop files here").set_input_files(files)
    arrive_at("Check your files")
    for layout in ("Stripe subscriptions", "Stripe payments", "Zendesk tickets"):
        expect(page.get_by_text(layout, exact=True)).to_be_visible()
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("progressbar")).to_be_visible()

    arrive_at("Add your data")
    tickets = page.get_by_role("row", name="tickets").inner_text()
    assert int(re.search(r"(\d+)%", tickets)[1]) > 30
    page.get_by_role("link", name="Next: check the labels").click()

    arrive_at("Check who counts as a leaver")
    expect(page.locator("#answer")).to_contain_text("There is enough to train a model")
    expect(page.get_by_role("heading", name=re.compile(r"Left in \w+ \d+: [1-9]"))).to_be_visible()
    page.get_by_role("button", name="run the backtest").click()

    arrive_at("How well it would have done")
    expect(page.get_by_text("Makes your list")).to_be_visible()
    page.get_by_role("link", name="Next: the first list").click()

    arrive_at("Release the first list")
    assert "no" in shell("export", "list", status=1).stderr.lower()
    page.get_by_role("button", name="Release the list").click()

    arrive_at("Your list is out")
    listed = read_csv(shell("export", "list").stdout)
    assert len(listed) > 40
    assert listed["reason_1"].notna().all()
    page.get_by_role("link", name="Open the list").click()
    expect(page.get_by_text(listed["name"][0]).first).to_be_visible()
    assert list((shell.home / "uploads").iterdir()) == []
