from collections import Counter
from datetime import date

from django.urls import reverse

from accounts.models.team import User
from scoring.core.assignment import assign_calls
from tests.team import add_person, release_list, sign_in
from tests.web.actions import find_entry, list_shown, log

ALL_WEEK = {"away_from": date(2026, 3, 2), "away_until": date(2026, 3, 6)}


def count_loads(run):
    return Counter(run.entries.values_list("assignee__username", flat=True))


def test_owners_come_first_then_the_lightest_load_then_the_pool():
    given = assign_calls([None, 1, 1, 1, None, 3], {1: 2, 2: 2}, sharers=[1, 2], loads={})
    assert given == [2, 1, 1, 2, None, 3]


def test_an_owner_is_matched_by_any_spelling_and_overflows_past_their_limit(team):
    add_person("ana", capacity=3, owner_names="Lopez, Ana\nAL")
    assert count_loads(release_list(1, owner=" lopez,  ANA")) == {"ana": 3, "caller": 5}
    assert count_loads(release_list(prefix="b", owner="Manager@example.com")) == {"manager": 8}


def test_the_cover_of_someone_away_all_week_gets_their_accounts(team):
    add_person("ana", cover=add_person("ben"), **ALL_WEEK)
    assert count_loads(release_list(owner="ana")) == {"ben": 8}


def test_an_absence_shows_calls_to_the_cover_or_else_the_pool(run, team, manager):
    ben = add_person("ben")
    url, browser = reverse("availability", args=[team.caller.pk]), sign_in(ben)
    assert "first and the last day" in manager.post(url, {"away_from": "2026-03-04"}).text
    manager.post(url, {**ALL_WEEK, "cover": ben.pk})
    assert (len(list_shown(browser)), list_shown(browser, tab="pool")) == (8, [])
    manager.post(url, ALL_WEEK)
    assert (list_shown(browser), len(list_shown(browser, tab="pool"))) == ([], 8)
    manager.post(url, {"away_from": "2026-03-02", "away_until": "2026-03-03"})
    assert list_shown(browser, tab="pool") == []
    User.objects.filter(pk=team.caller.pk).update(is_active=False)
    assert len(list_shown(browser, tab="pool")) == 8


def test_reassigning_moves_unfinished_calls_and_loses_no_call_under_way(run, team, caller, manager):
    ben = add_person("ben")
    log(caller, "a1")
    manager.post(reverse("reassign"), {"from": team.caller.pk, "to": ben.pk})
    assert count_loads(run) == {"caller": 1, "ben": 7}
    assert log(caller, "a2").status_code == 200
    ticked = [find_entry(account).pk for account in ("a3", "a4")]
    manager.post(reverse("reassign"), {"entry": ticked, "to": "pool"})
    assert count_loads(run) == {"caller": 1, "ben": 5, None: 2}
    manager.post(reverse("reassign"), {"from": "pool", "to": "share"})
    assert count_loads(run) == {"caller": 3, "ben": 5}
    loads = manager.get(reverse("team")).context["workload"]
    assert [(row["totals"]["done"], row["totals"]["listed"]) for row in loads] == [
        (1, 5),
        (1, 3),
        (0, 0),
    ]
