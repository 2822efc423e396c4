"""The earlier weeks that a draft is compared with."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date

import pandas as pd

from accounts.core.calendar import WEEK
from accounts.core.errors import Refused
from accounts.models.account import Account
from monitoring.core.composition import TURN
from monitoring.models.readings import Reading
from scoring.models.runs import Run
from scoring.selectors.queue import read_released_runs
from scoring.selectors.snapshots import read_snapshot

DIMENSIONS = ["region", "segment"]
SPAN = 13 * WEEK
COMPARED = (7, 2, 0)
"""Which of the lists in that span are read, counting back from the newest."""


@dataclass(frozen=True)
class Baseline:
    snapshots: list[tuple[Run, pd.DataFrame]]
    """Oldest first."""
    flagged: list[pd.Series]
    """The account ids on each of the last few lists."""
    overlaps: list[float]


def read_baseline(week: date, share: float = 1) -> Baseline:
    """Snapshots hold the sample of accounts that `share` draws."""
    runs = list(read_released_runs().filter(week__lt=week, week__gte=week - SPAN))
    snapshots = []
    for place in dict.fromkeys(min(back, len(runs) - 1) for back in COMPARED if runs):
        with suppress(Refused):  # A lost file from an earlier week is no reason to stop this one.
            snapshots.append((runs[place], read_snapshot(runs[place], share=share)))
    flagged = [
        pd.Series(list(run.assignments.values_list("account", flat=True)), dtype="str")
        for run in runs[:TURN]
    ]
    overlaps = Reading.objects.filter(monitor="overlap", week__in=[run.week for run in runs])
    known = [value for value in overlaps.values_list("value", flat=True) if value is not None]
    return Baseline(snapshots, flagged, known)


def read_slices(rows: pd.DataFrame, features: pd.DataFrame) -> pd.DataFrame:
    """Each account's region and segment, from `accounts` or else from columns of those names."""
    known = Account.objects.exclude(region="", segment="").values_list("id", *DIMENSIONS)
    if known:
        return pd.DataFrame(list(known), columns=["id", *DIMENSIONS], dtype="str").set_index("id")
    own = {str(name).lower(): name for name in features if str(name).lower() in DIMENSIONS}
    slices = pd.DataFrame({name: features[own[name]] for name in own}, features.index).astype("str")
    return slices.set_axis(rows["account_id"])[~rows["account_id"].duplicated().to_numpy()]
