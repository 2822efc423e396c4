"""Released lists, and what the team's own decisions mean for the next one."""

from datetime import date
from typing import TYPE_CHECKING

from django.db.models import F, Q, QuerySet

from accounts.models.account import Account
from scoring.models.queue import ListEntry, MustCall, Snooze
from scoring.models.runs import Prediction, Run

if TYPE_CHECKING:
    import pandas as pd

LIST_COLUMNS = (
    *("week", "account_id", "rank", "name", "owner", "risk", "value", "call_by"),
    *("reason_1", "reason_2", "reason_3", "action"),
)
DO_NOT_CALL = Q(do_not_call_imported=True) | Q(do_not_call_asked=True)


def read_released_runs() -> QuerySet[Run]:
    """Newest first."""
    released = Run.objects.filter(status=Run.Status.RELEASED)
    return released.select_related("snapshot").order_by("-week")


def read_exclusions(week: date) -> dict[str, Prediction.Exclusion]:
    """The accounts that people have taken out of `week`'s draw.

    Those set aside will be called anyway: must-call accounts, accounts added by hand, and
    accounts that were promised a follow-up after their episode.
    """
    promised = ListEntry.objects.filter(
        ~Q(kind=ListEntry.Kind.MEASURED) | Q(ends__lte=week), run__week__lt=week, closes__gt=week
    )
    weakest_first = [
        (Prediction.Exclusion.SET_ASIDE, promised.values_list("account")),
        (Prediction.Exclusion.SET_ASIDE, MustCall.objects.values_list("account")),
        (
            Prediction.Exclusion.SNOOZED,
            Snooze.objects.filter(until__gt=week).values_list("account"),
        ),
        (Prediction.Exclusion.DO_NOT_CALL, Account.objects.filter(DO_NOT_CALL).values_list("id")),
    ]
    return {account_id: why for why, rows in weakest_first for (account_id,) in rows}


def read_list_frame(run: Run) -> "pd.DataFrame":
    """The week's new, measured accounts in the columns of the `list` export."""
    return tabulate_entries(run.entries.filter(kind=ListEntry.Kind.MEASURED).order_by("rank"))


def tabulate_entries(entries: QuerySet[ListEntry]) -> "pd.DataFrame":
    import pandas as pd  # Late, so that a web process loads it only for an export.

    rows = entries.values(
        *("account_id", "rank", "risk", "value", "call_by", "reasons", "action"),
        week=F("run__week"),
        name=F("account__name"),
        owner=F("account__owner"),
    )
    spread = [
        {
            **dict.fromkeys(LIST_COLUMNS, ""),
            **row,
            **{f"reason_{n}": reason["text"] for n, reason in enumerate(row["reasons"], 1)},
        }
        for row in rows
    ]
    frame = pd.DataFrame(spread, columns=LIST_COLUMNS)
    return frame.astype({"rank": "Int64", "risk": float, "value": float})
