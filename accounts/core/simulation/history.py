"""A whole history with no calls, as a business of each kind would export it."""

from collections.abc import Iterator
from datetime import date
from typing import Any

import pandas as pd

from accounts.core.calendar import WEEK, find_monday
from accounts.core.errors import Refused
from accounts.core.progress import Progress, ignore_progress
from accounts.core.simulation.book import Tables, join_tables
from accounts.core.simulation.company import Company
from accounts.core.simulation.days import FIRST_YEAR, LAST_YEAR
from accounts.core.simulation.faults import BEHAVIOURS, FAULTS, Fault, damage
from accounts.core.simulation.shape import Shape
from accounts.core.simulation.shop import Shop
from accounts.core.simulation.snapshots import HISTORY_WEEKS, Analyst

KINDS = {
    "subscription": tuple(FAULTS),
    "orders": ("tickets_stop",),
    "table": ("columns_rewritten", *BEHAVIOURS),
}
"""Each kind of business, and the faults that its data can show."""
MAX_WEEKS = 520
CHANGED_WEEKS = 13
"""How long before the end a fault that is given only by name changes behaviour."""


class History:
    """The `weeks` before the Monday on or before `end`. Iterate once, for its tables in parts.

    With `current_state`, `subscriptions` stands in for `subscription_changes`. With `truth`, a
    table of that name holds each Monday's hidden truth; it is no input table.
    """

    def __init__(
        self,
        kind: str = "subscription",
        accounts: int = 3000,
        weeks: int = 70,
        seed: int = 0,
        end: date = date(2026, 6, 1),
        *,
        shape: Shape | None = None,
        fault: Fault | str | None = None,
        current_state: bool = False,
        truth: bool = False,
        progress: Progress = ignore_progress,
    ) -> None:
        if kind not in KINDS:
            raise Refused(f"There is no kind called {kind}. The kinds are: {', '.join(KINDS)}.")
        if not 1 <= weeks <= MAX_WEEKS:
            raise Refused(f"Simulate from 1 to {MAX_WEEKS} weeks, not {weeks}.")
        if not FIRST_YEAR + 11 <= end.year <= LAST_YEAR:
            raise Refused(f"End in a year from {FIRST_YEAR + 11} to {LAST_YEAR}, not on {end}.")
        if current_state and kind != "subscription":
            raise Refused("Only the subscription kind has a current-state table.")
        self.end = find_monday(end)
        if isinstance(fault, str):
            gradual = fault in BEHAVIOURS
            fault = Fault(fault, self.end - WEEK * min(CHANGED_WEEKS, weeks // 2) * gradual)
        if fault and fault.name not in KINDS[kind]:
            possible = ", ".join(KINDS[kind])
            raise Refused(f"The {kind} kind cannot show {fault.name}. It can show: {possible}.")
        self.kind, self.fault, self.truth, self.progress = kind, fault, truth, progress
        self.current_state = current_state or (
            kind == "subscription" and fault is not None and fault.name == "columns_rewritten"
        )
        self.weeks = weeks + (HISTORY_WEEKS - 1) * (kind == "table")
        world = Shop if kind == "orders" else Company
        behaviour = fault if fault and fault.name in BEHAVIOURS else None
        self.world = world(accounts, seed, self.end - WEEK * self.weeks, shape, behaviour)

    def __iter__(self) -> Iterator[Tables]:
        world, analyst, regions = self.world, Analyst(), None
        for done, tables in enumerate(world.stream(self.weeks), 1):
            self.progress(f"Simulating {world.monday:%B %Y}", done / self.weeks)
            if self.fault and self.fault.name == "tickets_stop":
                regions = pd.concat([regions, tables["accounts"][["account_id", "region"]]])
            if self.kind == "table":
                analyst.read(tables)
                if done < HISTORY_WEEKS:
                    continue
                truth = world.reveal()
                tables = {"snapshots": analyst.describe(truth, pd.Timestamp(self.end))}
            elif self.truth:
                truth = world.reveal()
            if self.truth:
                tables["truth"] = truth
            if self.current_state:
                del tables["accounts"], tables["subscription_changes"]
            yield damage(tables, self.fault, regions)
        if self.current_state and isinstance(world, Company):
            tables = {
                "accounts": world.list_accounts(),
                "subscriptions": world.list_subscriptions(),
            }
            yield damage(tables, self.fault)


def simulate(*arguments: Any, **options: Any) -> Tables:
    """A `History`, whole and in memory."""
    return join_tables(History(*arguments, **options))
