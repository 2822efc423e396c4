"""Faults that data can show. Some change how customers behave; the rest only damage the tables."""

from dataclasses import dataclass
from datetime import date, timedelta

import pandas as pd

from accounts.core.errors import Refused
from accounts.core.simulation.book import Tables
from accounts.core.simulation.days import to_day
from accounts.core.simulation.people import REGIONS

FAULTS = {
    "columns_rewritten": "plan, seats, price, segment and owner are rewritten at cancellation",
    "prevalence_halves": "half as many accounts leave, and their ranking is unchanged",
    "ranking_worsens": "about as many leave, for a new reason that old models do not know",
    "source_stops": "one source's usage stops over the last weekend",
    "tickets_stop": "one region's tickets stop for the last week",
}
BEHAVIOURS = ("prevalence_halves", "ranking_worsens")
SOURCES = ("web", "ios", "android")
_SLICES = {"source_stops": ("ios", SOURCES), "tickets_stop": ("Europe", REGIONS)}


@dataclass(frozen=True)
class Fault:
    """Behaviour changes from the Monday `week`; data is lost from the weekend or week before it."""

    name: str
    week: date
    slice: str = ""
    """The source or region that stops. Blank: ios, or Europe."""

    def __post_init__(self) -> None:
        if self.name not in FAULTS:
            raise Refused(f"There is no fault called {self.name}. Try: {', '.join(FAULTS)}.")
        default, known = _SLICES.get(self.name, ("", ("",)))
        object.__setattr__(self, "slice", self.slice or default)
        if self.slice not in known:
            raise Refused(f"The fault {self.name} cannot happen to {self.slice}.")

    def holds(self, name: str, day: int) -> bool:
        return self.name == name and day >= to_day(self.week)


def damage(tables: Tables, fault: Fault | None, accounts: pd.DataFrame | None = None) -> Tables:
    """The tables as a broken sync would deliver them. `tables` is untouched: it is the repair.

    Where `tables` holds only new rows, pass all `accounts`, from which regions are read.
    """
    if fault is None:
        return tables
    if fault.name == "source_stops" and "usage" in tables:
        usage = tables["usage"]
        since = pd.Timestamp(fault.week - timedelta(days=2))
        lost = (usage["source"] == fault.slice) & (usage["occurred_at"] >= since)
        return tables | {"usage": usage[~lost]}
    if fault.name == "tickets_stop" and "tickets" in tables:
        accounts = tables["accounts"] if accounts is None else accounts
        tickets, since = tables["tickets"], pd.Timestamp(fault.week - timedelta(days=7))
        cut_off = tickets["account_id"].isin(
            accounts["account_id"][accounts["region"] == fault.slice]
        )
        resolved = tickets["resolved_at"].mask(cut_off & (tickets["resolved_at"] >= since))
        lost = cut_off & (tickets["created_at"] >= since)
        return tables | {"tickets": tickets.assign(resolved_at=resolved)[~lost]}
    if fault.name == "columns_rewritten":
        return tables | _rewrite_columns(tables)
    return tables


def _rewrite_columns(tables: Tables) -> Tables:
    rewritten = {}
    if "snapshots" in tables:
        snapshots = rewritten["snapshots"] = tables["snapshots"].copy()
        snapshots.loc[snapshots["churned"].fillna(0) == 1, ["plan", "seats"]] = ["Free", 0]
    if "subscriptions" in tables:
        held = rewritten["subscriptions"] = tables["subscriptions"].copy()
        over = held["status"] == "cancelled"
        held.loc[over, ["plan", "seats", "mrr"]] = ["Free", 0, 0]
        accounts = rewritten["accounts"] = tables["accounts"].copy()
        gone = ~accounts["account_id"].isin(held["account_id"][~over])
        accounts.loc[gone, ["segment", "owner"]] = ["Former customer", None]
    return rewritten
