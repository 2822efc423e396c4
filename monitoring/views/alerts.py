from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from accounts.core.errors import Refused
from accounts.models.team import Role
from accounts.views.access import Request, allow, go_back
from monitoring.models.alerts import Alert
from monitoring.selectors.alerts import read_open_alerts
from monitoring.services.alerts import acknowledge_alert, close_alert
from monitoring.services.delivery import list_mailboxes, list_urls


@allow(Role.LEAD)
def show_alerts(request: Request) -> HttpResponse:
    alerts = list(read_open_alerts().select_related("acknowledged_by"))
    resolved = Alert.objects.exclude(resolved_at=None).select_related("resolved_by")
    context = {
        "alerts": alerts,
        "faults": sum(alert.holds for alert in alerts),
        "unseen": sum(alert.acknowledged_at is None for alert in alerts),
        "page": Paginator(resolved.order_by("-last_week", "-id"), 20).get_page(
            request.GET.get("page")
        ),
        "mailboxes": list_mailboxes(),
        "urls": len(list_urls()),
    }
    return render(request, "monitoring/alerts.html", context)


@allow(Role.LEAD)
@require_POST
def acknowledge(request: Request, alert_id: int) -> HttpResponse:
    acknowledge_alert(get_object_or_404(Alert, pk=alert_id), request.user)
    return go_back(request)


@allow(Role.LEAD)
@require_POST
def resolve(request: Request, alert_id: int) -> HttpResponse:
    alert = get_object_or_404(Alert, pk=alert_id)
    if alert.holds:
        raise Refused("A fault ends when its cause is repaired, or dismissed on Data health.")
    close_alert(alert, request.user)
    return go_back(request)
