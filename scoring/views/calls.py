from django.http import HttpResponse
from django.shortcuts import render

from accounts.models.team import Role
from accounts.views.access import Request, allow
from scoring.selectors.queue import read_released_runs


@allow(Role.CALLER)
def show_calls(request: Request) -> HttpResponse:
    run = read_released_runs().first()
    entries = run.entries.select_related("account") if run else []
    return render(request, "scoring/calls.html", {"run": run, "entries": entries})
