"""Sending each alert once to each lead's mailbox and to each apprise URL."""

import hashlib
import logging
import os
from collections.abc import Callable
from functools import partial

from django.conf import settings
from django.core.mail import send_mail
from django.urls import reverse
from filelock import FileLock

from accounts.models.team import Role
from accounts.selectors.team import read_team
from monitoring.models.alerts import Alert
from monitoring.selectors.alerts import read_open_alerts
from scoring.models.runs import Run

URLS = "CALLSHEET_ALERT_URLS"
log = logging.getLogger(__name__)
Send = Callable[[str, str], bool]


def deliver_alerts() -> None:
    """Safe to repeat: an address that could not be reached is tried again by the next call."""
    with FileLock(settings.HOME / "alerts.lock"):
        for address, send in list_channels().items():
            # A webhook's URL is a secret, so only its digest is stored.
            digest = hashlib.sha256(address.encode()).hexdigest()[:16]
            waiting = read_open_alerts().filter(acknowledged_at=None)
            alerts = [alert for alert in waiting if digest not in alert.sent_to]
            if alerts and send(_write_subject(alerts), _write_body(alerts)):
                for alert in alerts:
                    Alert.objects.filter(pk=alert.pk).update(sent_to=[*alert.sent_to, digest])


def list_mailboxes() -> list[str]:
    leads = read_team().filter(role__gte=Role.LEAD).exclude(email="")
    return list(leads.values_list("email", flat=True)) if settings.MAIL_CONFIGURED else []


def list_urls() -> list[str]:
    return [] if settings.DEMO else os.environ.get(URLS, "").split()


def list_channels() -> dict[str, Send]:
    mail: dict[str, Send] = {address: partial(_mail, address) for address in list_mailboxes()}
    return mail | {url: partial(_post, url, place) for place, url in enumerate(list_urls(), 1)}


def _write_subject(alerts: list[Alert]) -> str:
    weeks = [alert.last_week for alert in alerts if alert.holds]
    if held := Run.objects.filter(status=Run.Status.HELD, week__in=weeks).last():
        return f"Callsheet: the list for the week of {held.week.day} {held.week:%b} is held"
    others = f", and {len(alerts) - 1} more" if len(alerts) > 1 else ""
    return f"Callsheet: {alerts[0].title.lower()}{others}"


def _write_body(alerts: list[Alert]) -> str:
    parts = [f"{alert.message}\nWhat to do: {alert.response}" for alert in alerts]
    page = "data_health" if alerts[0].holds else "alerts"
    return "\n\n".join([*parts, settings.SITE_URL + reverse(page)])


def _mail(address: str, subject: str, body: str) -> bool:
    try:
        return bool(send_mail(subject, body, None, [address]))
    except OSError as error:
        log.warning("Alerts were not mailed to %s: %s", address, error)
        return False


def _post(url: str, place: int, subject: str, body: str) -> bool:
    import apprise  # Late: it is slow to load, and most weeks have nothing to send.

    channel = apprise.Apprise()
    if not channel.add(url):
        log.warning("URL %d of %s is not one that apprise knows.", place, URLS)
        return False
    sent = bool(channel.notify(body, subject, body_format=apprise.NotifyFormat.TEXT))
    if not sent:
        log.warning("Alerts were not sent to URL %d of %s.", place, URLS)
    return sent
