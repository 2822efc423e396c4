"""A caller's, a manager's, a lead's and an admin's week in Chromium, on a small demo."""

import csv
from datetime import date, timedelta

import pytest
from playwright.sync_api import expect

from tests.browser import check_page, run_server
from tests.conftest import Shell

pytestmark = pytest.mark.browser
expect.set_options(timeout=15_000)
MARKUP = "<b>bold</b> & <img src=x>"
SOON = str(date.today() + timedelta(3))


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    shell = Shell(tmp_path_factory.mktemp("demo"))
    with run_server(
        shell, "demo", "--open-after", 900, "--accounts", 1200, "--weeks", 2
    ) as address:
        shell("demo", "--open-after", 900, "--port", 0, status=1)
        yield address


@pytest.fixture
def enter(browse, demo):
    def open_as(role, **options):
        page = browse(f"{demo}/login/", **options)
        page.get_by_role("button", name=role, exact=True).click()
        page.wait_for_selector(".sidebar")
        return page

    return open_as


def hold_rows(page, count):
    """The first rows that nobody has tried, by id, since their classes will change."""
    untried = page.locator("article.to_call:not(:has(.call-log))").all()[:count]
    return [page.locator(f"#{row.get_attribute('id')}") for row in untried]


def click(where, name, role="button"):
    where.get_by_role(role, name=name, exact=True).click()


def test_a_callers_week(browse, demo):
    page = browse(demo)
    expect(page.get_by_text("Simulated", exact=True)).to_be_visible()
    check_page(page)
    first, second, third, fourth = hold_rows(page, 4)
    done = int(page.locator("#answer").inner_text().split()[0])

    click(first, "Reached")
    first.get_by_label("Note").fill(MARKUP)
    first.get_by_label("Follow up on").fill(SOON)
    check_page(page)
    click(first, "Undecided")
    expect(first).to_contain_text("Reached · Undecided")
    expect(first).to_contain_text(MARKUP)

    second.get_by_role("button", name="Voicemail").dblclick(delay=120)
    expect(page.locator("#answer")).to_contain_text(f"{done + 2} of")
    click(second, "Undo")
    expect(page.locator("#answer")).to_contain_text(f"{done + 1} of")

    second.focus()
    page.keyboard.type("r3")
    expect(second).to_contain_text("Reached · Leaving")
    expect(second).to_be_focused()
    third.focus()
    page.keyboard.type("s")
    expect(third.get_by_label("Why snooze it?")).to_be_focused()
    page.keyboard.type("Buyer on leave\n")
    expect(third).to_contain_text("Snoozed until")

    fourth.locator(".reasons li").first.hover()
    fourth.get_by_role("button", name="Mark wrong").first.click()
    expect(fourth.locator("s")).to_have_count(1)
    fourth.locator("summary").click()
    click(fourth, "Do not call…")
    click(fourth, "Never call this account")
    expect(fourth.locator(".call-contact")).to_have_count(0)

    name = first.get_by_role("heading").inner_text()
    page.get_by_role("link", name="Follow-ups").click()
    page.get_by_label("Search this list").fill(name)
    expect(page.locator("article")).to_have_count(1)
    page.get_by_label("Search this list").press("Escape")
    page.keyboard.type("jo")
    expect(page.get_by_role("heading", level=1)).to_contain_text(name)
    expect(page.locator(".timeline")).to_contain_text(MARKUP)
    expect(page.get_by_text("Loading…")).to_have_count(0)
    page.get_by_label("New context").fill("A new buyer starts in March")
    click(page, "Add context")
    expect(page.locator(".context")).to_contain_text("A new buyer")
    check_page(page)

    click(page, "My calls", "link")
    click(page, "Earlier week", "link")
    expect(page.get_by_text("This is a past week")).to_be_visible()


def test_a_managers_week(enter):
    page, caller = enter("Manager"), enter("Caller")
    check_page(page)
    click(page, "Limit and absence for Grace Whitlock", "link")
    page.get_by_label("Away from").fill(str(date.today() - timedelta(1)))
    page.get_by_label("Away until").fill(SOON)
    page.get_by_label("Covered by").select_option(label="Tom Ashdown")
    click(page, "Save")
    expect(page.get_by_text("Tom Ashdown covers")).to_be_visible()

    click(page, "Maya Okafor", "link")
    (row,) = hold_rows(page, 1)
    name = row.get_by_role("heading").inner_text()
    with caller.expect_response(lambda answer: "open=" in (answer.request.post_data or "")):
        caller.locator(f"#{row.get_attribute('id')}").focus()
    page.reload()
    expect(row).to_contain_text("Maya Okafor has this open")
    row.get_by_role("checkbox").check()
    page.get_by_label("Give the ticked calls to").select_option(label="Hugo Marchand")
    check_page(page)
    click(page, "Reassign")
    expect(page.get_by_text("Moved 1 call.")).to_be_visible()

    page.goto("/calls/?person=all")
    page.get_by_label("Search this list").fill(name)
    expect(page.locator("article")).to_have_count(1)
    page.get_by_text("Export").click()
    with page.expect_download() as download:
        click(page, "CSV", "link")
    with download.value.path().open(encoding="utf-8-sig") as file:
        assert [(one["name"], one["caller"]) for one in csv.DictReader(file)] == [
            (name, "Hugo Marchand")
        ]

    click(page, name, "link")
    click(page, "Log a call", "link")
    page.get_by_label("Caller").select_option(label="Hugo Marchand")
    page.get_by_label("Voicemail").check()
    check_page(page)
    click(page, "Save call")
    page.get_by_role("link", name="Correct").first.click()
    page.get_by_label("Reached").check()
    click(page, "Save call")
    page.get_by_role("link", name="Correct").first.click()
    expect(page.get_by_text("Result: Voicemail to Reached")).to_be_visible()

    page.goto("/team/notices/")
    expect(page.locator("#answer")).to_contain_text("given notice, worth")


def test_a_leads_week(enter):
    page, manager = enter("Lead"), enter("Manager")
    page.goto("/team/holdout/")
    manager.goto(page.locator("table a").first.get_attribute("href"))
    click(manager, "Why is it not on the list?")
    expect(manager.get_by_text("drawn into the holdout")).to_be_visible()
    click(manager, "Log a call", "link")
    click(manager, "Save call")
    manager.get_by_label("Why was it called?").fill("Their CEO rang ours")
    click(manager, "Save call")
    expect(manager.get_by_text("The call is saved")).to_be_visible()
    page.reload()
    expect(page.get_by_text("Their CEO rang ours")).to_be_visible()

    click(page, "Playbook", "link")
    page.get_by_label("Usage").fill("Book a working session")
    click(page, "Save playbook")
    click(page, "My calls", "link")
    expect(page.get_by_text("Book a working session").first).to_be_visible()

    click(page, "Settings", "link")
    page.get_by_label("Capacity").fill("150")
    click(page, "Save settings")
    expect(page.locator("#answer")).to_contain_text("150 accounts")
    click(page, "Audit trail", "link")
    expect(page.get_by_text("capacity: 200 to 150", exact=True)).to_be_visible()
    expect(page.get_by_text("Asked why an account is not listed")).to_be_visible()


def test_an_admin_lets_in_a_person_and_a_system(enter, browse, demo):
    page = enter("Admin")
    page.goto("/settings/people/new/")
    page.get_by_label("Username").fill("newcomer")
    click(page, "Add, and get their link")
    newcomer = browse(page.get_by_label("Password link").input_value())
    for field in newcomer.locator("[type=password]").all():
        field.fill("tram kettle 81")
    click(newcomer, "Save and sign in")
    expect(newcomer.get_by_text("No calls this week")).to_be_visible()

    page.goto("/settings/tokens/")
    page.get_by_label("What will use it?").fill("CRM")
    page.get_by_label("Listed accounts only").check()
    click(page, "Create token")
    headers = {"Authorization": f"Bearer {page.get_by_label('New token').input_value()}"}
    assert page.request.get(f"{demo}/api/v1/list", headers=headers).json()["calls"][0]["rank"] == 1
    click(page, "API reference", "link")
    expect(page.get_by_text("One account's score")).to_be_visible()
    check_page(page)


@pytest.mark.parametrize(("scheme", "width"), [("light", 1360), ("dark", 390)])
def test_every_page_is_accessible(enter, scheme, width):
    page = enter("Admin", color_scheme=scheme, viewport={"width": width, "height": 850})
    account = page.locator("article h2 a").first.get_attribute("href")
    paths = (
        "calls/ calls/?tab=follow-ups accounts/ team/ team/notices/ team/failed-payments/ "
        "team/must-call/ team/playbook/ team/holdout/ team/people/1/ settings/ settings/people/ "
        "settings/people/1/ settings/tokens/ settings/audit/ password/set/"
    )
    for path in [
        *(f"/{path}" for path in paths.split()),
        account,
        f"{account}log/",
        f"{account}add/",
    ]:
        page.goto(path)
        check_page(page)
    page.context.clear_cookies()
    for path in ("/login/", "/password/reset/"):
        page.goto(path)
        check_page(page)
