"""The billing system's records: `subscription_changes`, `payments` and `subscriptions`."""

import numpy as np
import pandas as pd

from accounts.core.simulation.book import Book, spell, write_ids
from accounts.core.simulation.days import NEVER, to_times
from accounts.core.simulation.firms import CANCELLED, PLANS, STATUSES, TRIAL, TRIAL_DAYS
from accounts.core.simulation.people import name_accounts

PAID, FAILED, REFUNDED = range(3)
_STATE = (
    "key",
    "spell",
    "status",
    "plan",
    "term",
    "seats",
    "price",
    "renews",
    "ends",
    "involuntary",
)
_PLAN_NAMES = [f"{plan} {term}" for plan in (*PLANS, "Insights") for term in ("monthly", "annual")]


class Ledger:
    """Collects rows as arrays. One that is not `kept` records nothing, for playing ahead."""

    def __init__(self, kept: bool = True) -> None:
        self.kept = kept
        self.changes: list[dict[str, np.ndarray]] = []
        self.payments: list[dict[str, np.ndarray]] = []

    def note(
        self,
        book: Book,
        who: np.ndarray,
        at: np.ndarray,
        routine: np.ndarray | bool = False,
        add_on: bool = True,
    ) -> None:
        """Record the state of `who`. A `routine` row only moves the renewal date."""
        if self.kept:
            self.changes.append(
                _copy_state(book, who, at) | {"routine": np.full(len(who), routine)}
            )
            if add_on:
                self.note_add_on(book, who, at)

    def note_add_on(
        self, book: Book, who: np.ndarray, at: np.ndarray, dropped: bool = False
    ) -> None:
        """A second subscription, which follows the first unless it is dropped."""
        has = (book.add_on[who] > 0) & (book.status[who] != TRIAL)
        if self.kept and has.any():
            rows = _copy_state(book, who[has], at[has])
            rows["plan"][:], rows["seats"][:], rows["price"] = len(PLANS), 1, book.add_on[who[has]]
            if dropped:
                rows["status"][:] = CANCELLED
            self.changes.append(rows | {"routine": np.zeros(has.sum(), bool)})

    def collect(
        self, book: Book, who: np.ndarray, at: np.ndarray, result: np.ndarray | int
    ) -> None:
        if self.kept:
            rows = {name: getattr(book, name)[who] for name in ("key", "invoiced", "owed")}
            self.payments.append(rows | {"at": at, "result": np.full(len(who), result)})

    def list_changes(self) -> tuple[pd.DataFrame, np.ndarray]:
        """The rows, and which of them are routine."""
        rows = _stack(self.changes)
        over, add_on = rows.status == CANCELLED, rows.plan == len(PLANS)
        unpaid = over | (rows.status == TRIAL)
        kind = np.where(over | (rows.ends < NEVER), 1 + rows.involuntary, 0)
        number = (rows.key + 1000) * 1000 + rows.spell * 2 + add_on
        frame = {
            "account_id": name_accounts("A", rows.key),
            "subscription_id": write_ids("sub_", number),
            "changed_at": to_times(rows.at),
            "status": spell(STATUSES, rows.status),
            "plan": spell(_PLAN_NAMES, rows.plan * 2 + (rows.term == 12)),
            "mrr": np.where(unpaid, 0, (rows.seats * rows.price).round(2)),
            "seats": pd.arrays.IntegerArray(rows.seats, add_on),
            "renews_at": to_times(np.where(over, NEVER, rows.renews)),
            "ends_at": to_times(np.where(over, rows.at, rows.ends)),
            "end_kind": spell((None, "voluntary", "involuntary"), kind),
            "currency": "USD",
        }
        return pd.DataFrame(frame), rows.routine

    def list_payments(self) -> pd.DataFrame:
        rows = _stack(self.payments)
        attempt = (rows.key * 10**5 + rows.at.astype(np.int64)) * 10 + rows.result
        frame = {
            "account_id": name_accounts("A", rows.key),
            "payment_id": write_ids("pay_", attempt),
            "invoice_id": write_ids("inv_", rows.key * 10**5 + rows.invoiced),
            "attempted_at": to_times(rows.at),
            "status": spell(("paid", "failed", "refunded"), rows.result),
            "amount": rows.owed.round(2),
            "currency": "USD",
        }
        return pd.DataFrame(frame)


def _copy_state(book: Book, who: np.ndarray, at: np.ndarray) -> dict[str, np.ndarray]:
    return {name: getattr(book, name)[who] for name in _STATE} | {"at": at}


def _stack(parts: list[dict[str, np.ndarray]]) -> Book:
    columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    return Book(len(columns["at"]), **columns)[np.argsort(columns["at"], kind="stable")]


def condense_changes(changes: pd.DataFrame) -> pd.DataFrame:
    """`subscription_changes`, in time order, as a `subscriptions` table of the latest state."""
    by = changes["subscription_id"]
    at, status = changes["changed_at"], changes["status"]
    last = changes.drop_duplicates("subscription_id", keep="last").set_index("subscription_id")
    started = at.groupby(by).first()
    tried = status.groupby(by).first() == "trial"
    last_without_notice = at.where(changes["ends_at"].isna()).groupby(by).transform("max")
    notice = at.where((at > last_without_notice) & (changes["end_kind"] == "voluntary"))
    trial_end = at.where(status != "trial").groupby(by).first()
    table = last.assign(
        started_at=started,
        notice_at=notice.groupby(by).first(),
        ended_at=last["ends_at"],
        trial_ends_at=trial_end.fillna(started + pd.Timedelta(days=TRIAL_DAYS)).where(tried),
        mrr=changes["mrr"].where(changes["mrr"] > 0).groupby(by).last().fillna(0),
        interval_months=np.where(last["plan"].str.endswith("annual"), 12, 1),
    )
    table = table.drop(columns=["changed_at", "renews_at", "ends_at"])
    return table.sort_values(["started_at", "subscription_id"]).reset_index()
