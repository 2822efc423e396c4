from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from accounts.models.team import Role
from accounts.views.access import Request, allow
from monitoring.core.kinds import GATE_ALERTS
from monitoring.core.result import check_reason
from monitoring.models.incidents import Incident
from monitoring.selectors.alerts import read_open_alerts
from monitoring.selectors.health import OF_THE_LIST, Health, list_checked_weeks
from monitoring.services.incidents import dismiss_incident
from monitoring.views.health_charts import draw_composition, draw_drift, draw_feed
from scoring.models.runs import Run
from scoring.selectors.discarding import find_discard_obstacle

INCIDENTS_SHOWN = 30


@allow(Role.LEAD)
def show_health(request: Request) -> HttpResponse:
    weeks = list_checked_weeks()
    asked = next((week for week in weeks if str(week) == request.GET.get("week")), None)
    newest = Run.objects.last()
    run = Run.objects.filter(week=asked).first() if asked else newest
    alerts = read_open_alerts().filter(kind__in=GATE_ALERTS) if run == newest else []
    context: dict[str, Any] = {
        "run": run,
        "is_newest": run == newest,
        "weeks": weeks,
        "faults": [alert for alert in alerts if alert.holds],
        "warnings": [alert for alert in alerts if not alert.holds],
        "can_discard": run and not find_discard_obstacle(run),
        "incidents": Incident.objects.select_related("dismissed_by")[:INCIDENTS_SHOWN],
    }
    if weeks:
        health = Health(asked or weeks[0])
        chosen = health.choose_feed(request.GET.get("feed", ""))
        context |= {name: next(iter(health.readings[name]), None) for name in OF_THE_LIST}
        context |= {
            "week": health.week,
            "chosen": chosen,
            "feeds": health.list_shown(chosen),
            "blanks": health.list_blanks(),
            "feed_chart": draw_feed(chosen, health.week),
            "drift_chart": draw_drift(health.readings["psi"], health.week),
            "mix_chart": draw_composition(health.readings["composition"], health.week),
        }
    return render(request, "monitoring/health/page.html", context)


@allow(Role.LEAD)
@require_POST
def dismiss(request: Request, incident_id: int) -> HttpResponse:
    incident = get_object_or_404(Incident, pk=incident_id)
    dismiss_incident(incident, check_reason(request.POST.get("reason", "")), request.user)
    messages.success(request, "Those days now count as really quiet, and hold no list.")
    return redirect("data_health")
