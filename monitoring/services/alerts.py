"""An alert is raised once, may be acknowledged, and is resolved when its cause is gone."""

from collections.abc import Collection, Iterable
from datetime import date

from django.db import transaction
from django.utils import timezone

from accounts.core.calendar import WEEK
from accounts.models.team import User
from accounts.services.audit import record_event
from monitoring.core.result import Finding
from monitoring.models.alerts import Alert
from monitoring.selectors.alerts import read_open_alerts


@transaction.atomic
def raise_alert(finding: Finding, week: date) -> Alert:
    """Open an alert, or reword the open one. A warning that a lead resolved stays resolved."""
    key = {"kind": finding.kind, "slice": finding.slice}
    closed = Alert.objects.filter(**key, last_week__gte=week - WEEK).exclude(resolved_by=None)
    if not finding.holds and (alert := closed.first()):
        closed.filter(last_week__lt=week).update(last_week=week)
        return alert
    latest = {**vars(finding), "last_week": week}
    alert, is_new = Alert.objects.get_or_create(
        **key, resolved_at=None, defaults={**latest, "week": week}
    )
    if not is_new and week >= alert.last_week:
        if finding.holds and (week > alert.last_week or not alert.holds):
            # It stops another list, and people who think that it is dealt with must hear so.
            latest |= {"sent_to": [], "acknowledged_at": None, "acknowledged_by": None}
        Alert.objects.filter(pk=alert.pk).update(**latest)
        alert.refresh_from_db()
    return alert


def resolve_alerts(kind: str, slice: str = "") -> None:
    read_open_alerts().filter(kind=kind, slice=slice).update(resolved_at=timezone.now())


@transaction.atomic
def sync_alerts(kinds: Collection[str], findings: Iterable[Finding], week: date) -> None:
    """Raise `findings`, and resolve every other alert of `kinds` not seen after `week`."""
    found = [raise_alert(finding, week).pk for finding in findings]
    gone = read_open_alerts().filter(kind__in=kinds, last_week__lte=week).exclude(pk__in=found)
    gone.update(resolved_at=timezone.now())


@transaction.atomic
def acknowledge_alert(alert: Alert, user: User) -> None:
    unseen = Alert.objects.filter(pk=alert.pk, acknowledged_at=None)
    if unseen.update(acknowledged_at=timezone.now(), acknowledged_by=user):
        record_event(user, "Acknowledged an alert", alert.message)


@transaction.atomic
def close_alert(alert: Alert, user: User) -> None:
    if read_open_alerts().filter(pk=alert.pk).update(resolved_at=timezone.now(), resolved_by=user):
        record_event(user, "Resolved an alert", alert.message)
