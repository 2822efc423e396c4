"""What a simulated company and shop share: stepping through weeks, calls, and the hidden truth."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from datetime import date

import numpy as np
import pandas as pd

from accounts.core.errors import Refused
from accounts.core.simulation.book import Book, Tables, join_tables
from accounts.core.simulation.days import FIRST_YEAR, LAST_YEAR, to_date, to_day
from accounts.core.simulation.dice import Dice
from accounts.core.simulation.faults import Fault
from accounts.core.simulation.people import name_accounts, read_account_id
from accounts.core.simulation.shape import Shape

OFFERS = ("call", "review", "discount")
MAX_ACCOUNTS = 10_000_000
FOLLOW_UP_DAYS = 28
"""A call this soon after the last is the same conversation, and has no chance of its own."""
_LATER_FIELDS = {"tickets": "resolved_at", "orders": "delivered_at"}

Calls = Iterable[str] | Mapping[str, str]
"""Account ids, or each one's offer."""


class World(ABC):
    """Customers who live a week at a time from the Monday `start`."""

    prefix: str
    behaviours: tuple[str, ...] = ()
    """The faults that can change how its customers behave."""
    book: Book

    def __init__(
        self,
        accounts: int = 3000,
        seed: int = 0,
        start: date = date(2025, 1, 6),
        shape: Shape | None = None,
        fault: Fault | None = None,
    ) -> None:
        if not 1 <= accounts <= MAX_ACCOUNTS:
            raise Refused(f"Simulate from 1 to {MAX_ACCOUNTS:,} accounts, not {accounts:,}.")
        if start.weekday() or not FIRST_YEAR <= start.year <= LAST_YEAR:
            raise Refused(f"Start on a Monday from {FIRST_YEAR} to {LAST_YEAR}, not on {start}.")
        if fault and fault.name not in self.behaviours:
            raise Refused(f"{fault.name} changes no behaviour here. To lose data, use damage().")
        self.size, self.seed, self.shape, self.fault = accounts, seed, shape or Shape(), fault
        self.day = self.first_day = to_day(start)
        self._unfinished: Tables = {}
        self._open()

    @property
    def monday(self) -> date:
        """Every row so far is dated before this Monday."""
        return to_date(self.day)

    def advance(self, weeks: int = 1, called: Calls = ()) -> Tables:
        """The new rows of `weeks` more weeks. The calls are made as the first week begins.

        A ticket or order sent earlier is sent again, under its id, once resolved or delivered.
        """
        return join_tables(self.stream(weeks, called))

    def stream(self, weeks: int, called: Calls = ()) -> Iterator[Tables]:
        """The same rows as `advance`, a week at a time."""
        if weeks < 1:
            raise Refused(f"Simulate at least 1 week, not {weeks}.")
        self._take_calls(called)
        end = pd.Timestamp(to_date(self.day + 7 * weeks))
        earlier, self._unfinished = self._unfinished, {}
        for _ in range(weeks):
            tables = self._live_week()
            self.day += 7
            for name in _LATER_FIELDS.keys() & tables.keys():
                tables[name] = self._hide_future(name, tables[name], earlier.pop(name, None), end)
            yield tables

    def _hide_future(
        self, name: str, new: pd.DataFrame, earlier: pd.DataFrame | None, end: pd.Timestamp
    ) -> pd.DataFrame:
        rows = pd.concat([earlier, new], ignore_index=True)
        field = _LATER_FIELDS[name]
        unfinished = rows[field] >= end
        self._unfinished[name] = pd.concat([self._unfinished.get(name), rows[unfinished]])
        rows[field] = rows[field].mask(unfinished)
        return rows[~unfinished | (rows.index >= len(rows) - len(new))].reset_index(drop=True)

    def _roll(self, day: int, book: Book | None = None) -> Dice:
        return Dice(self.seed, day, (self.book if book is None else book).key)

    def _take_calls(self, called: Calls) -> None:
        offers = called if isinstance(called, Mapping) else dict.fromkeys(called, "call")
        keys: dict[str, list[int]] = {}
        for account_id, offer in offers.items():
            key = read_account_id(self.prefix, account_id)
            if not 0 <= key < len(self.book):
                raise Refused(f"{account_id} is not an account of this simulated company.")
            keys.setdefault(offer, []).append(key)
        chances = {
            offer: self._weigh_save(self.book[np.array(keys[offer])], offer) for offer in keys
        }
        for offer, chance in chances.items():
            who = np.array(keys[offer])
            self._save(who[self._roll(self.day)[who].flip("saved", chance)])
            self.book.called[who[self.day - self.book.called[who] >= FOLLOW_UP_DAYS]] = self.day

    def _weigh_save(self, book: Book, offer: str) -> np.ndarray:
        if offer not in OFFERS:
            raise Refused(f"There is no offer called {offer}. The offers are: {', '.join(OFFERS)}.")
        rate = 0 if self.shape.effect == "none" else self.shape.save_rate
        weight = self._weigh_savability(book, offer) if self.shape.effect == "varied" else 1
        return np.minimum(rate * weight, 1) * (self.day - book.called >= FOLLOW_UP_DAYS)

    def reveal(self, horizon_days: int = 30, offer: str = "call") -> pd.DataFrame:
        """The hidden truth about this Monday's population. Looking changes nothing.

        `risk` is the chance of a label of 1 given the hidden state, if nobody calls from now on.
        `would_leave` is the label that will then come true. `_if_called` is with `offer` today.
        """
        if not 7 <= horizon_days <= 98:
            raise Refused(f"The truth is known for 7 to 98 days ahead, not {horizon_days}.")
        book = self.book[self._find_population()]
        chance = self._weigh_save(book, offer)
        truth = self._foresee(book, horizon_days)
        truth.insert(0, "account_id", name_accounts(self.prefix, book.key))
        truth.insert(0, "week", pd.Timestamp(self.monday))
        saved = self._roll(self.day, book).flip("saved", chance)
        return truth.assign(
            risk_if_called=truth["risk"] * (1 - chance),
            would_leave_if_called=truth["would_leave"] & ~saved,
        )

    @abstractmethod
    def list_accounts(self) -> pd.DataFrame:
        """The whole `accounts` table as it stands."""

    @abstractmethod
    def _open(self) -> None:
        """Create the customers who are there from the start."""

    @abstractmethod
    def _live_week(self) -> Tables: ...

    @abstractmethod
    def _find_population(self) -> np.ndarray: ...

    @abstractmethod
    def _foresee(self, book: Book, horizon: int) -> pd.DataFrame:
        """way, value, risk and would_leave for each of `book`."""

    @abstractmethod
    def _weigh_savability(self, book: Book, offer: str) -> np.ndarray: ...

    @abstractmethod
    def _save(self, who: np.ndarray) -> None: ...
