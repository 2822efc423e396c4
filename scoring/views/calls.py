"""My calls: the page, its export, and who else is on it."""

from collections.abc import Mapping
from io import BytesIO
from typing import Any, cast

from django.core.paginator import Paginator
from django.db.models import F, Q, QuerySet
from django.http import FileResponse, Http404, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_POST

from accounts.core.calendar import WEEK, find_monday
from accounts.models.team import Role, User
from accounts.selectors.team import Rota, read_rota
from accounts.services.audit import record_event
from accounts.views.access import Request, allow
from scoring.models.runs import Run
from scoring.selectors.queue import read_released_runs
from scoring.selectors.rows import read_colleagues, read_rows, tabulate_rows
from scoring.selectors.visible import read_visible_entries
from scoring.selectors.worklist import Status, Worklist
from scoring.services.decisions import open_entry
from scoring.views.forms import ListFilter

PAGE_SIZE = 25
SORTS = {
    "call_by": ("Call-by date", F("call_by").asc()),
    "value": ("Value", F("value").desc(nulls_last=True)),
    "risk": ("Risk", F("risk").desc(nulls_last=True)),
}


@allow(Role.CALLER)
def show_calls(request: Request) -> HttpResponse:
    chosen = read_choices(request.GET)
    worklist = find_worklist(request.user, chosen)
    if worklist is None:
        return render(request, "scoring/no_list.html", {"run": Run.objects.last()})
    tab = worklist.read_tab(chosen.get("tab") or "week")
    page = Paginator(_narrow(tab, chosen), PAGE_SIZE).get_page(request.GET.get("page"))
    slices = list(tab.order_by().values_list("account__segment", "account__region").distinct())
    weeks = list(read_released_runs().values_list("week", flat=True))
    week = worklist.run.week
    context = {
        "worklist": worklist,
        "counts": worklist.count(),
        "chosen": chosen,
        "is_filtered": any(chosen.get(name) for name in ("q", "status", "segment", "region")),
        "page": page,
        "rows": read_rows(
            cast(QuerySet[Any], page.object_list), request.user, worklist.current_week
        ),
        "statuses": Status.choices,
        "sorts": {name: label for name, (label, _) in SORTS.items()},
        "segments": sorted({segment for segment, _ in slices if segment}),
        "regions": sorted({region for _, region in slices if region}),
        "earlier": next((other for other in weeks if other < week), None),
        "later": next((other for other in reversed(weeks) if other > week), None),
        "is_past": week < worklist.current_week,
        "is_late": worklist.current_week + WEEK <= worklist.rota.day,
    }
    return render(request, "scoring/calls.html", context)


@allow(Role.MANAGER)
def export_calls(request: Request) -> FileResponse:
    from scoring.core.spreadsheets import write_table  # Late: it brings pandas with it.

    chosen = read_choices(request.GET)
    worklist = find_worklist(request.user, chosen)
    if worklist is None:
        raise Http404
    entries = _narrow(worklist.read_tab(chosen.get("tab") or "week"), chosen)
    rows = read_rows(entries, request.user, worklist.current_week)
    ending: Any = "xlsx" if request.GET.get("format") == "xlsx" else "csv"
    file, name = BytesIO(), f"calls-{worklist.run.week}.{ending}"
    write_table(tabulate_rows(rows), file, ending)
    record_event(request.user, "Exported calls", f"{name}, {len(rows)} rows")
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=name)


@allow(Role.CALLER)
@require_POST
def report_presence(request: Request) -> HttpResponse:
    """Take the row that the visitor is on, and say which of their rows colleagues are on."""
    visible = read_visible_entries(request.user, read_rota(timezone.localdate()))
    if entry := visible.filter(id__in=read_ids(request, "open")).first():
        open_entry(entry, request.user)
    shown = visible.filter(id__in=read_ids(request, "shown")).values_list("id", flat=True)
    return JsonResponse(read_colleagues(request.user, list(shown)))


def read_ids(request: Request, name: str) -> list[int]:
    return [int(text) for text in request.POST.getlist(name) if text.isdecimal() and len(text) < 18]


def read_choices(query: Mapping[str, Any]) -> dict[str, Any]:
    form = ListFilter(query)
    form.is_valid()
    return form.cleaned_data


def find_worklist(user: User, chosen: Mapping[str, Any]) -> Worklist | None:
    runs = read_released_runs()
    current = runs.first()
    if current is None:
        return None
    run = runs.filter(week=find_monday(chosen["week"])).first() if chosen.get("week") else current
    if run is None:
        raise Http404
    rota = read_rota(timezone.localdate())
    person = _choose_person(user, chosen.get("person", ""), run, rota)
    return Worklist(user, person, run, current.week, rota)


def _choose_person(user: User, asked: str, run: Run, rota: Rota) -> User | None:
    """Managers may look at anyone's calls, and start on everyone's unless they have their own."""
    if not user.is_manager:
        return user
    if asked:
        return next((person for person in rota.people if str(person.pk) == asked), None)
    return user if run.entries.filter(assignee__in=rota.list_desk(user)).exists() else None


def _narrow(entries: QuerySet[Any], chosen: Mapping[str, Any]) -> QuerySet[Any]:
    for word in chosen.get("q", "").split()[:10]:
        fields = ("id", "name", "contact_name", "email", "phone")
        found = [Q(**{f"account__{field}__icontains": word}) for field in fields]
        entries = entries.filter(Q(*found, _connector=Q.OR))
    filters = {"status": "status", "segment": "account__segment", "region": "account__region"}
    entries = entries.filter(
        **{filters[name]: chosen[name] for name in filters if chosen.get(name)}
    )
    if chosen.get("sort") in SORTS:
        return entries.order_by("status", SORTS[chosen["sort"]][1], "id")
    return entries
