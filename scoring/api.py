"""The read-only JSON API. It serves what Monday stored, and never says who is held out."""

from datetime import date
from typing import Annotated, Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import URLPattern, path
from django.views.generic import RedirectView
from ninja import Field, NinjaAPI, Query, Schema
from ninja.errors import HttpError
from ninja.openapi.docs import DocsBase
from ninja.security import HttpBearer
from pydantic_core import to_json

from accounts.core.calendar import find_monday
from accounts.models.team import Role
from accounts.selectors.tokens import find_scope
from accounts.views.access import allow
from scoring.core.playbook import suggest_action
from scoring.selectors.queue import read_list, read_playbook, read_released_runs
from scoring.selectors.scores import find_score, read_scores

Text = Annotated[str, Field(pattern=r"^[^\x00]*$")]


class Bearer(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> str | None:
        return find_scope(token)


class Problem(Schema):
    detail: str


class Score(Schema):
    account_id: str
    week: date = Field(description="The Monday on which it was scored")
    model_version: str
    risk: float | None = Field(description="Chance of leaving, 0 to 1; null when a rule ranks")
    value: float | None = Field(description="Annual value")
    reasons: list[str] = Field(description="Stored for flagged accounts; otherwise empty")


class Scores(Schema):
    scores: list[Score]
    next: str | None = Field(description="Pass this as after for the next page; null on the last")


class Wanted(Schema):
    id: list[Text] = Field([], max_length=500, description="Only these accounts; repeat for each")
    after: Text = Field("", description="The next value of the page before")
    limit: int = Field(5000, ge=1, le=50_000)


class Call(Schema):
    account_id: str
    rank: int
    name: str
    owner: str
    risk: float | None
    value: float | None
    call_by: date
    reasons: list[str]
    action: str


class CallList(Schema):
    week: date
    model_version: str
    currency: str
    calls: list[Call]


class Reference(DocsBase):
    """The OpenAPI document as a page of our own, with no script to fetch."""

    def render_page(self, request: HttpRequest, api: NinjaAPI, **kwargs: Any) -> HttpResponse:
        return render(request, "scoring/api.html", {"document": api.get_openapi_schema()})


api = NinjaAPI(
    title="Callsheet",
    version="1",
    description="Stored scores and call lists. An admin makes tokens under Settings.",
    urls_namespace="api",
    auth=Bearer(),
    docs=Reference(),
    docs_decorator=allow(Role.CALLER),
)


@api.get("/scores", response=Scores, url_name="scores", summary="Many scores")
def get_scores(request: Any, wanted: Query[Wanted]) -> HttpResponse:
    """Scores from the newest week, in the order of their ids. Ids with no score are left out."""
    scores = read_scores(request.auth, wanted.id, wanted.after, wanted.limit + 1)
    last = scores[wanted.limit - 1]["account_id"] if len(scores) > wanted.limit else None
    return _send({"scores": scores[: wanted.limit], "next": last})


@api.get(
    "/scores/{path:account_id}",
    response={200: Score, 404: Problem},
    url_name="score",
    summary="One account's score",
)
def get_score(request: Any, account_id: str) -> HttpResponse:
    """A Score from the newest week, or 404."""
    if score := find_score(account_id, request.auth):
        return _send(score)
    raise HttpError(404, "There is no score for this account that this token may read.")


@api.get("/list", response={200: CallList, 404: Problem}, url_name="list", summary="A week's list")
def get_list(request: HttpRequest, week: date | None = None) -> dict[str, Any]:
    """A CallList of the week's new accounts; the newest week unless a date is given."""
    runs = read_released_runs()
    run = (runs.filter(week=find_monday(week)) if week else runs).first()
    if run is None:
        raise HttpError(404, "No list has been released for that week.")
    playbook = read_playbook()
    calls = [
        vars(entry)
        | {"name": str(entry.account), "owner": entry.account.owner}
        | {"reasons": [reason["text"] for reason in entry.reasons]}
        | {"action": suggest_action(entry.reasons, playbook, entry.offer)}
        for entry in read_list(run)
    ]
    about = {"model_version": run.snapshot.model.version, "currency": run.snapshot.currency}
    return {"week": run.week, **about, "calls": calls}


def _send(content: dict[str, Any]) -> HttpResponse:
    """Skip checking the schema of each stored row, which would cost more than reading it."""
    return HttpResponse(to_json(content, inf_nan_mode="null"), content_type="application/json")


def list_routes() -> tuple[list[Any], str, str]:
    """The API's URLs. Its routes take a token instead of a login; its pages keep the login."""
    patterns, app, namespace = api.urls
    routes = [one for one in patterns if isinstance(one, URLPattern) and one.name != "api-root"]
    for route in routes:
        if not hasattr(route.callback, "role"):
            login_not_required(route.callback)
    root = path("", RedirectView.as_view(pattern_name="api:openapi-view"), name="api-root")
    return [*routes, root], app, namespace
