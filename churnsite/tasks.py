"""The schedule. It asks every minute whether a run is due or stalled, and the run claims itself."""

from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from django.utils import timezone
from django_q.models import OrmQ, Schedule
from django_q.tasks import async_task

from accounts.core.calendar import find_monday
from accounts.models.imports import Import
from accounts.selectors.settings import read_settings
from accounts.tasks import run_command
from scoring.models.runs import Run
from scoring.selectors.queue import read_released_runs
from scoring.selectors.runs import find_live_run

TICK = "churnsite.tasks.tick"
RETRY_AFTER = timedelta(minutes=10)
MOST_ATTEMPTS = 5


def install_schedule() -> None:
    every_minute = {"func": TICK, "schedule_type": Schedule.MINUTES, "minutes": 1, "repeats": -1}
    Schedule.objects.update_or_create(name="tick", defaults=every_minute)
    # The cluster first reads its schedule after half a minute.
    if not OrmQ.objects.filter(lock__lte=timezone.now()).exists():
        async_task(TICK)


def tick() -> None:
    if is_run_due(timezone.now()):
        run_command("run_week")


def is_run_due(now: datetime) -> bool:
    settings = read_settings()
    local = now.astimezone(ZoneInfo(settings.timezone)).replace(tzinfo=None)
    week = find_monday(local.date())
    if local < datetime.combine(week, time()) + timedelta(hours=settings.run_hour):
        return False
    newest = Import.objects.order_by("imported_at").last()
    if newest is None or find_live_run() or is_being_set_up():
        return False
    run = Run.objects.filter(week=week).first()
    if run is None:
        return True
    if run.status == Run.Status.RELEASED:
        return False
    if newest.imported_at > run.started_at:
        return True
    waited = now - (run.finished_at or now) >= RETRY_AFTER * run.attempts
    return run.attempts < MOST_ATTEMPTS and (run.status == Run.Status.RUNNING or waited)


def is_being_set_up() -> bool:
    """Someone adding their first files in the browser releases the first list themselves."""
    uploaded = Import.objects.exclude(imported_by=None)
    return uploaded.exists() and not read_released_runs().exists()
