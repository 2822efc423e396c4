import pkgutil
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

from tests import access
from tests.team import release_list, sign_in

ROWS = [
    row
    for module in pkgutil.iter_modules(access.__path__)
    if not module.name.startswith("test_")
    for row in import_module(f"tests.access.{module.name}").ROWS
]


def list_names(resolver, prefix=""):
    for found in resolver.url_patterns:
        if isinstance(found, URLResolver):
            yield from list_names(found, f"{found.namespace}:" if found.namespace else prefix)
        else:
            yield f"{prefix}{found.name}"


def test_every_url_has_a_row():
    assert set(list_names(get_resolver())) == {row.name for row in ROWS}


@pytest.mark.parametrize("row", ROWS, ids=lambda row: f"{row.method}-{row.name}")
def test_only_the_right_roles_get_in(row, team):
    run = release_list(accounts=6, flagged=5)
    world = SimpleNamespace(team=team, run=run, entry=run.entries.first())
    url = reverse(row.name, args=row.args(world))
    for user in [None, *vars(team).values()]:
        with transaction.atomic():
            response = getattr(sign_in(user) if user else Client(), row.method)(url)
            transaction.set_rollback(True)
        sent_to_sign_in = response.get("Location", "").startswith(reverse("account_login"))
        if row.role == access.TOKEN:
            assert response.status_code == 401, user
        elif (user.role if user else access.ANYONE) >= row.role:
            assert response.status_code in (200, 204, 302) and not sent_to_sign_in, user
        else:
            assert response.status_code == 403 if user else sent_to_sign_in, user
