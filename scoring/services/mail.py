"""Monday's mail to each person who has calls."""

import logging

from django.conf import settings
from django.core.mail import send_mail
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone

from accounts.core.calendar import WEEK
from accounts.selectors.settings import read_settings
from accounts.selectors.team import read_rota
from scoring.models.queue import MondayMail
from scoring.models.runs import Run
from scoring.selectors.queue import read_current_week
from scoring.selectors.rows import read_rows
from scoring.selectors.worklist import Status, Worklist

CALLS_SHOWN = 10
log = logging.getLogger(__name__)


def send_monday_mail(run: Run) -> int:
    """Mail whoever has not had this week's list. Returns how many were sent.

    It is safe to repeat, and a send that failed is tried again by the next call. A week that is
    over, or not the newest, is never mailed.
    """
    if not settings.MAIL_CONFIGURED or run.week != read_current_week():
        return 0
    with timezone.override(read_settings().timezone):
        rota = read_rota(timezone.localdate())
        if rota.day >= run.week + WEEK:
            return 0
        told = set(MondayMail.objects.filter(run=run).values_list("user", flat=True))
        due = [one for one in rota.people if one.email and not one.is_away(rota.day)]
        worklists = [Worklist(one, one, run, run.week, rota) for one in due if one.pk not in told]
        return sum(map(_mail_once, worklists))


def _mail_once(worklist: Worklist) -> bool:
    claim, is_ours = MondayMail.objects.get_or_create(run=worklist.run, user=worklist.user)
    counts = worklist.count()
    takes_from_pool = counts["pool"] and not worklist.user.is_manager
    if not is_ours or not (counts["listed"] or counts["follow_ups"] or takes_from_pool):
        return False
    first = worklist.read_tab("week").filter(status=Status.TO_CALL)[:CALLS_SHOWN]
    context = {
        "person": worklist.user,
        "run": worklist.run,
        "counts": counts,
        "rows": read_rows(first, worklist.user, worklist.run.week),
        "site": settings.SITE_URL,
        "link": settings.SITE_URL + reverse("calls"),
    }
    subject = f"Your calls for the week of {worklist.run.week.day} {worklist.run.week:%b}"
    text, html = (render_to_string(f"mail/monday.{end}", context) for end in ("txt", "html"))
    try:
        send_mail(subject, text, None, [worklist.user.email], html_message=html)
    except OSError as error:
        log.warning("Monday's mail to %s was not sent: %s", worklist.user.username, error)
        claim.delete()
        return False
    return True
