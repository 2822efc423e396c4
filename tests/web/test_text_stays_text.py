import csv
import io

import openpyxl
import pytest
from django.urls import reverse

from accounts.models.account import Account
from accounts.models.team import User
from scoring.services.mail import send_monday_mail
from tests.team import release_list, sign_in
from tests.web.actions import act, add_details, log

MARKUP = '"><b id=x>x</b>'
FORMULA = '=HYPERLINK("x")'


@pytest.fixture
def hostile(team, caller, manager):
    User.objects.update(first_name=MARKUP)
    run = release_list(names=[MARKUP, FORMULA, MARKUP])
    texts = ("owner", "segment", "region", "contact_name", "email", "phone", "timezone")
    Account.objects.update(**dict.fromkeys(texts, MARKUP))
    run.entries.update(reasons=[{"feature": "x", "group": "usage", "text": MARKUP}])
    manager.post(reverse("playbook"), {"usage": MARKUP})
    manager.post(reverse("context", args=["a1"]), {"text": MARKUP})
    manager.post(reverse("must_call", args=["a1"]), {"reason": MARKUP})
    act(caller, "a4", reverse("snooze", args=["a4"]), until="2026-04-01", reason=MARKUP)
    for account, text in (("a1", MARKUP), ("a2", FORMULA)):
        log(caller, account)
        add_details(caller, account, note=text, offer=text)
    return run


def test_markup_is_text_on_every_page(hostile, team):
    admin, entry = sign_in(team.admin), hostile.entries.first()
    names = ("calls", "accounts", "team", "must_calls", "playbook", "people", "audit_trail")
    urls = [*map(reverse, names), reverse("row", args=[entry.pk]) + "?panel=details"]
    urls += [reverse(name, args=["a1"]) for name in ("account", "log_call", "add_account")]
    for url in [*urls, reverse("correct_call", args=[entry.treatments.get().pk])]:
        response = admin.get(url)
        assert "&lt;b id=x&gt;" in response.text and "<b id=x" not in response.text, url
        assert "default-src 'self'" in response["Content-Security-Policy"]


def test_a_formula_is_text_in_exports(hostile, manager):
    text = manager.get(reverse("export_calls")).getvalue().decode("utf-8-sig")
    row = next(row for row in csv.DictReader(io.StringIO(text)) if row["account_id"] == "a2")
    assert row["name"] == row["note"] == f"'{FORMULA}"
    content = manager.get(reverse("export_calls"), {"format": "xlsx"}).getvalue()
    cells = [cell for row in openpyxl.load_workbook(io.BytesIO(content)).active for cell in row]
    assert {cell.data_type for cell in cells if cell.value == FORMULA} == {"s"}


def test_markup_is_text_in_mail(hostile, settings, mailoutbox):
    settings.MAIL_CONFIGURED = True
    send_monday_mail(hostile)
    html = mailoutbox[0].alternatives[0].content
    assert "&lt;b id=x&gt;" in html and "<b id=x" not in html
    assert MARKUP in mailoutbox[0].body


@pytest.mark.parametrize("account_id", ["a/b", "..", "50% ~2F?#", "é\n日本", "a/why"])
def test_any_id_has_a_page(team, manager, account_id):
    Account.objects.create(id=account_id)
    assert manager.get(reverse("account", args=[account_id])).context["account"].pk == account_id
