"""Living the company's past: each Monday's real run, then calls that change what happens next."""

from datetime import date
from random import Random

from accounts.core.calendar import WEEK
from accounts.core.progress import Progress, narrow_progress
from accounts.core.simulation import Company, Fault, Shape
from accounts.core.simulation.faults import BEHAVIOURS
from accounts.services.imports import import_frames
from accounts.tasks import queue_command
from churnsite.demo.faults import export_tables
from churnsite.demo.team import hire_team, work_week
from churnsite.upkeep import update_monitors
from churnsite.weekly import run_week
from scoring.models.runs import Run
from scoring.services.catch_up import catch_up

WEEKS_BEFORE_LISTS = 40
SHAPE = Shape(churn=0.03, usage=6, seats=9)
SEED = 7
CHANGED_WEEKS = 20
"""Long enough ago for a change in behaviour to fill the mature weeks that the monitors pool."""


def build_company(
    monday: date, accounts: int, weeks: int, progress: Progress, fault_name: str = ""
) -> None:
    """Release `weeks` past lists and the one for `monday`, which is left partly worked."""
    first = monday - WEEK * weeks
    progress("Simulating the months before Callsheet", 0)
    fault = Fault(fault_name, monday - WEEK * CHANGED_WEEKS) if fault_name else None
    change = fault if fault_name in BEHAVIOURS else None
    company = Company(accounts, SEED, first - WEEK * WEEKS_BEFORE_LISTS, SHAPE, change)
    dice = Random(SEED)
    import_frames(
        export_tables(company, company.advance(WEEKS_BEFORE_LISTS), fault), imported_at=first
    )
    hire_team()
    run_week(first, progress=narrow_progress(progress, 0.1, 0.35))
    for done in range(weeks):
        progress(f"Living {weeks} weeks of lists and calls", 0.35 + 0.6 * done / weeks)
        reached = work_week(Run.objects.get(week=company.monday), dice, 0.93)
        tables = export_tables(company, company.advance(called=reached), fault)
        import_frames(tables, imported_at=company.monday)
        run_week(company.monday, evaluate=False)
    progress("Getting the pages ready", 0.95)
    work_week(Run.objects.get(week=monday), dice, 0.35, leave_first=60)
    catch_up()
    update_monitors()
    for study in ("outlook", "uplift", "drivers"):
        queue_command(study)
