from datetime import UTC, datetime

import pytest

from tests.team import release_list, sign_in


@pytest.fixture(autouse=True)
def wednesday(monkeypatch):
    """These tests speak of yesterday and tomorrow, which must be in the list's week."""
    monkeypatch.setattr("django.utils.timezone.now", lambda: datetime(2026, 3, 4, 12, tzinfo=UTC))


@pytest.fixture
def run(team):
    """a1 to a10 are flagged, a5 and a10 held out, and the rest of them are the caller's."""
    return release_list()


@pytest.fixture
def caller(team):
    return sign_in(team.caller)


@pytest.fixture
def manager(team):
    return sign_in(team.manager)
