import pytest
from django.test import Client

from accounts.models.account import Account
from accounts.models.team import Token
from accounts.services.tokens import create_token, revoke_token
from scoring.models.runs import Run
from scoring.services.queue import add_account
from tests.team import REASONS, release_list


@pytest.fixture
def connect(team):
    def open_client(scope="all"):
        key = create_token("CRM", scope, team.admin)
        return Client(headers={"Authorization": f"Bearer {key}"})

    return open_client


def test_a_score_is_the_stored_one_and_both_arms_look_alike(run, connect):
    api = connect()
    assert api.get("/api/v1/scores/a1").json() == {
        **{"account_id": "a1", "week": "2026-03-02", "model_version": "fixed", "risk": 0.3},
        **{"value": 12_000, "reasons": [reason["text"] for reason in REASONS]},
    }
    called, held_out = (api.get(f"/api/v1/scores/{one}").json() for one in ("a4", "a5"))
    assert {name for name in called if called[name] != held_out[name]} == {"account_id", "risk"}


def test_only_the_newest_released_week_is_served(team, connect):
    api = connect()
    assert api.get("/api/v1/list").status_code == api.get("/api/v1/scores/a1").status_code == 404
    release_list(weeks_ago=1)
    Run.objects.filter(pk=release_list().pk).update(status="held")
    assert api.get("/api/v1/scores/a1").json()["week"] == "2026-02-23"
    assert api.get("/api/v1/list", {"week": "2026-03-02"}).status_code == 404


def test_pages_of_scores_cover_every_account_once(run, connect):
    api, seen, after = connect(), [], ""
    while after is not None:
        page = api.get("/api/v1/scores", {"limit": 4, "after": after}).json()
        seen, after = seen + [score["account_id"] for score in page["scores"]], page["next"]
    assert sorted(seen) == sorted(f"a{n}" for n in range(1, 13))
    chosen = api.get("/api/v1/scores", {"id": ["a2", "nobody"]}).json()["scores"]
    assert [score["account_id"] for score in chosen] == ["a2"]
    assert api.get("/api/v1/scores", {"limit": 0}).status_code == 422


def test_a_list_token_cannot_tell_a_held_out_account_from_an_unknown_one(run, connect):
    api = connect("list")
    calls = api.get("/api/v1/list").json()["calls"]
    assert [call["rank"] for call in calls] == list(range(1, 9))
    scores = api.get("/api/v1/scores").json()["scores"]
    assert {one["account_id"] for one in scores} == {one["account_id"] for one in calls}
    answers = {api.get(f"/api/v1/scores/{one}").content for one in ("a5", "a11", "nobody")}
    assert len(answers) == 1 and api.get("/api/v1/scores/a1").status_code == 200


def test_a_token_writes_nothing_opens_no_page_and_stops_when_revoked(run, team, connect):
    api = connect()
    assert api.post("/api/v1/scores").status_code == 405
    assert api.get("/calls/").status_code == 302
    revoke_token(Token.objects.get(), team.admin)
    assert api.get("/api/v1/scores/a1").status_code == 401


def test_a_list_token_cannot_tell_which_added_account_is_held_out(run, team, connect):
    for account in Account.objects.filter(pk__in=["a5", "a11"]):
        add_account(account, "Escalation", None, team.manager, despite_holdout=True)
    api = connect("list")
    reasons = [api.get(f"/api/v1/scores/{one}").json()["reasons"] for one in ("a5", "a11", "a1")]
    assert reasons == [[], [], [reason["text"] for reason in REASONS]]
