from scoring.models.queue import ListEntry
from scoring.models.runs import HoldoutAssignment, Run


def open_list(run: Run) -> None:
    """Put a run's to-call accounts on the list. Called inside the transaction that releases it."""
    to_call = run.assignments.filter(arm=HoldoutAssignment.Arm.CALL)
    ends = dict(to_call.values_list("account", "ends"))
    ListEntry.objects.bulk_create(
        ListEntry(
            run=run,
            account_id=found.account_id,
            rank=rank,
            risk=found.risk,
            value=found.value,
            renews_on=found.renews_on,
            call_by=found.call_by or run.week,
            reasons=found.reasons,
            ends=ends[found.account_id],
            closes=ends[found.account_id],
        )
        for rank, found in enumerate(
            run.predictions.filter(account__in=to_call.values("account")).order_by("rank"), 1
        )
    )
