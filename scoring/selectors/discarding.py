from django.db.models import Q

from scoring.models.queue import ListEntry
from scoring.models.runs import HoldoutAssignment, Run
from scoring.models.treatments import Treatment
from scoring.selectors.queue import read_released_runs


def find_discard_obstacle(run: Run) -> str:
    """Why `run`'s list cannot be taken back, or "". Once worked, it is part of the measurement."""
    if run != read_released_runs().first():
        return "Only the newest released list can be discarded."
    listed = run.assignments.filter(arm=HoldoutAssignment.Arm.CALL).values("account")
    calls = Treatment.objects.filter(
        Q(entry__run=run) | Q(account__in=listed, called_on__gte=run.week, inbound=False),
        undone_at=None,
    )
    if calls.exists():
        return "Calls have been logged on this list, so it stays."
    if run.entries.filter(kind=ListEntry.Kind.ADDED).exists():
        return "Someone has added an account to this list, so it stays."
    return ""
