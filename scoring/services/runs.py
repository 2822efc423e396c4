"""Claiming a week's run, so that it happens once however often it is asked for."""

import os
import socket
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import date

from django.db import DatabaseError, connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from accounts.core.errors import Refused
from scoring.models.runs import Run
from scoring.selectors.runs import HEARTBEAT, find_live_run


class AlreadyReleased(Exception):
    """The week's list is frozen, and there is nothing to do."""


@contextmanager
def claim_run(week: date) -> Iterator[Run]:
    """Hold `week`'s run, with a heartbeat. If the block raises, the run is marked failed."""
    run = _claim(week)
    stop = threading.Event()
    heart = threading.Thread(target=_beat, args=(run, stop), daemon=True)
    heart.start()
    try:
        yield run
    except BaseException as error:
        cause = str(error) if isinstance(error, Refused) else f"{type(error).__name__}: {error}"
        with suppress(DatabaseError):
            _own(run).update(status=Run.Status.FAILED, error=cause, finished_at=timezone.now())
        raise
    finally:
        stop.set()
        heart.join()


def note_step(run: Run, step: str) -> None:
    _own(run).update(step=step, heartbeat_at=timezone.now())


def note_imports(run: Run, import_ids: Sequence[int]) -> None:
    _own(run).update(import_ids=list(import_ids))


def finish_run(run: Run, status: Run.Status) -> None:
    """The one status change that makes a run count. Refuses if another process took it over."""
    run.status, run.finished_at = status, timezone.now()
    names = ("status", "finished_at", "policy", "notes", "override", "override_by")
    fields = {name: getattr(run, name) for name in names}
    if not _own(run).update(step="", **fields):
        raise Refused(f"Another process took over the week of {run.week}, and will finish it.")


@transaction.atomic
def _claim(week: date) -> Run:
    Run.objects.get_or_create(week=week, defaults={"status": Run.Status.FAILED})
    # Locking every run makes claims take turns: two weeks at once could flag one account twice.
    run = next(run for run in Run.objects.select_for_update() if run.week == week)
    if run.status == Run.Status.RELEASED:
        raise AlreadyReleased
    if live := find_live_run():
        raise Refused(
            f"The week of {live.week} is being run now, by process {live.pid} on {live.host}. "
            "Try again when it has finished."
        )
    run.status, run.attempts = Run.Status.RUNNING, run.attempts + 1
    run.host, run.pid = socket.gethostname(), os.getpid()
    run.started_at = run.heartbeat_at = timezone.now()
    run.step, run.error, run.finished_at, run.import_ids = "", "", None, None
    run.save()
    return run


def _own(run: Run) -> QuerySet[Run]:
    """The run's row, for as long as this attempt holds it."""
    return Run.objects.filter(pk=run.pk, attempts=run.attempts, status=Run.Status.RUNNING)


def _beat(run: Run, stop: threading.Event) -> None:
    while not stop.wait(HEARTBEAT.total_seconds()):
        with suppress(DatabaseError):
            _own(run).update(heartbeat_at=timezone.now())
        connection.close()
