"""The Monday sequence."""

from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Any

from accounts.core.calendar import find_monday
from accounts.core.errors import Refused
from accounts.core.progress import Progress, ignore_progress, narrow_progress
from accounts.core.settings import Settings
from accounts.core.store import Store
from accounts.selectors.settings import read_settings, read_today
from accounts.selectors.store import read_store
from scoring.core.panel.base import Panel
from scoring.core.week import read_population, score_week
from scoring.models.runs import Run
from scoring.selectors.panel import read_panel
from scoring.selectors.queue import read_released_runs
from scoring.selectors.registry import load_artifact
from scoring.services import lists
from scoring.services.runs import AlreadyReleased, claim_run, note_step
from scoring.services.training import choose_model

ARMS = ("call", "holdout")
LONG_BEFORE = timedelta(days=28)


@dataclass(frozen=True)
class WeekResult:
    week: date
    status: str
    listed: int
    held_out: int
    notes: list[str]
    alerts: list[dict[str, Any]] = field(default_factory=list)
    repeated: bool = False
    """The week had been released before, and nothing was done."""
    draft: lists.Draft | None = None
    """What a dry run would have released."""


def run_week(
    as_of: date | None = None, *, dry_run: bool = False, progress: Progress = ignore_progress
) -> WeekResult:
    """Make and release the list for the last Monday on or before `as_of`, unless it exists.

    A dry run stores no run and opens no episode.
    """
    settings = read_settings()
    as_of = as_of or read_today(settings)
    week = find_monday(as_of)
    if released := read_released_runs().filter(week=week).first():
        return summarise_run(released, repeated=True)
    require_data()
    if dry_run:
        draft = draft_week(read_store(), settings, as_of, progress)
        listed, held_out = (len(draft.select_arm(arm)) for arm in ARMS)
        return WeekResult(week, "released", listed, held_out, draft.notes, draft=draft)
    try:
        with claim_run(week) as run:
            make_list(run, settings, as_of, progress)
    except AlreadyReleased:
        return summarise_run(Run.objects.get(week=week), repeated=True)
    return summarise_run(run)


def make_list(run: Run, settings: Settings, as_of: date, progress: Progress) -> None:
    def report(step: str, done: float) -> None:
        note_step(run, step)
        progress(step, done)

    store = read_store()
    draft = draft_week(store, settings, as_of, report)
    report("Storing the scores", 0.95)
    lists.store_draft(run, draft, store)
    lists.release(run, draft)


def draft_week(store: Store, settings: Settings, as_of: date, progress: Progress) -> lists.Draft:
    week = find_monday(as_of)
    progress("Reading the data", 0)
    with read_panel(store, settings, as_of) as panel:
        check_reach(panel, week)
        rows = read_population(panel, week)
        model = choose_model(panel, store, narrow_progress(progress, 0.05, 0.8))
        progress("Scoring every account", 0.8)
        scored = score_week(panel, week, rows, load_artifact(model))
        progress("Drafting the list and its reasons", 0.9)
        return lists.draft(panel, store, scored, model)


def require_data() -> str:
    """The kind of business. Refuses, before any run is stored, while no table decides it."""
    return read_store().kind


def check_reach(panel: Panel, week: date) -> None:
    """Refuse a week that the data is nowhere near, or that has not begun."""
    if panel.data_end is None:
        return
    advice = f"run `callsheet run_week --as-of {panel.find_latest_week()}`"
    if panel.data_end < week - LONG_BEFORE:
        raise Refused(
            f"The data ends around {panel.data_end}, long before the week of {week}. "
            f"Import newer data or, for its last week, {advice}."
        )
    if week > max(read_today(panel.settings), panel.data_end):
        raise Refused(
            f"The week of {week} has not begun, and a released list cannot be made again. "
            "Leave out --as-of to run this week."
        )


def summarise_run(run: Run, repeated: bool = False) -> WeekResult:
    listed, held_out = (run.assignments.filter(arm=arm).count() for arm in ARMS)
    return WeekResult(run.week, str(run.status), listed, held_out, run.notes, repeated=repeated)
