"""A software company that sells subscriptions to other firms."""

import numpy as np
import pandas as pd

from accounts.core.errors import Refused
from accounts.core.simulation import activity, moods, oracle
from accounts.core.simulation.book import Book, Tables, spell
from accounts.core.simulation.contracts import Day, find_free
from accounts.core.simulation.days import NEVER, find_renewal
from accounts.core.simulation.dice import Dice
from accounts.core.simulation.faults import BEHAVIOURS
from accounts.core.simulation.firms import (
    ACTIVE,
    PAST_DUE,
    TRIAL_CONVERSION,
    TRIAL_SHARE,
    draw_firms,
)
from accounts.core.simulation.ledger import Ledger, condense_changes
from accounts.core.simulation.people import describe_firms
from accounts.core.simulation.world import World

WARM_UP_WEEKS = 26


class Company(World):
    """About `accounts` firms pay at any time. Sign-ups do not depend on who left or was called."""

    prefix = "A"
    behaviours = BEHAVIOURS

    def list_accounts(self) -> pd.DataFrame:
        return self._describe(self.book)

    def list_subscriptions(self) -> pd.DataFrame:
        """The same history as a `subscriptions` table, to import instead of the changes."""
        if not self._history:
            raise Refused("There are no subscriptions before the first week. Advance first.")
        return condense_changes(pd.concat(self._history, ignore_index=True))

    def _describe(self, book: Book) -> pd.DataFrame:
        return describe_firms(
            self._roll(0, book), book.place, book.created, book.parent, book.staff
        )

    def _open(self) -> None:
        self._history: list[pd.DataFrame] = []
        dice = Dice(self.seed, 0, np.arange(self.size))
        tenure = 1 - 800 * np.log(1 - 0.9 * dice.uniform("tenure"))
        book = self.book = draw_firms(dice, self.shape, self.day - tenure.astype(np.int64))
        book.status[:] = ACTIVE
        # Moods need time to reach their usual mix. Until the start, leavers only settle down.
        for monday in range(self.day - 7 * WARM_UP_WEEKS, self.day, 7):
            book.renews = find_renewal(book.started, book.term, monday)
            pull = moods.weigh_trouble(book.way, book.age, book.severity)
            weekly = 5 * pull * moods.weigh_occasion(book.term, book.renews, monday)
            moods.settle(book, self._roll(monday).flip("decides", weekly))
            moods.move_habits(book, self._roll(monday))
            moods.move_moods(book, self._roll(monday + 7), self.shape)

    def _sign_up(self) -> None:
        """Add this week's newcomers: enough, on average, to replace those who leave."""
        lost = self.size * (self.shape.churn * 1.05 + 0.002) * 7 / 30
        mean = lost / (1 - TRIAL_SHARE * (1 - TRIAL_CONVERSION))
        count = Dice(self.seed, self.day, np.arange(1)).count("sign-ups", np.array([mean]))[0]
        dice = Dice(self.seed, 0, len(self.book) + np.arange(count))
        started = self.day + dice.choose("weekday", (5, 5, 5, 5, 4, 1, 1))
        self.book.extend(draw_firms(dice, self.shape, started))

    def _live_week(self) -> Tables:
        book, ledger, known = self.book, Ledger(), len(self.book)
        if self.day == self.first_day:
            known = 0
            book.renews = find_renewal(book.started, book.term, self.day - 1)
            ledger.note(book, book.key, book.created)
        self._sign_up()
        since, until = np.full(len(book), float(NEVER)), np.zeros(len(book))
        for day in range(self.day, self.day + 7):
            before = book.status <= PAST_DUE
            Day(book, self._roll(day), self.shape, self.fault, ledger).run()
            whole_day = before & (book.status <= PAST_DUE)
            since[whole_day & (since > day)], until[whole_day] = day, day + 1
        moods.move_habits(book, self._roll(self.day))
        present = until > 0
        users, live = book[present], (since[present], until[present])
        dice = self._roll(self.day, users)
        changes, routine = ledger.list_changes()
        self._history.append(changes[~routine])
        tables = {
            "accounts": self._describe(book[book.key[known:]]),
            "subscription_changes": changes,
            "usage": activity.draw_usage(users, dice, live),
            "tickets": activity.draw_tickets(users, dice, live),
            "payments": ledger.list_payments(),
            "notes": activity.draw_notes(users, dice, live),
        }
        moods.move_moods(book, self._roll(self.day + 7), self.shape)
        return tables

    def _find_population(self) -> np.ndarray:
        return find_free(self.book)

    def _foresee(self, book: Book, horizon: int) -> pd.DataFrame:
        book.renews = find_renewal(book.started, book.term, self.day - 1)
        dice = self._roll(self.day, book)
        truth = {
            "way": spell(moods.WAYS, book.way),
            "value": (12 * (book.seats * book.price + book.add_on)).round(2),
            "risk": oracle.weigh_risk(book, self.day, self.shape, self.fault, horizon),
            "would_leave": oracle.play_ahead(book, dice, self.shape, self.fault, horizon),
        }
        return pd.DataFrame(truth)

    def _weigh_savability(self, book: Book, offer: str) -> np.ndarray:
        return moods.weigh_savability(book, offer)

    def _save(self, who: np.ndarray) -> None:
        """Trouble ends, and none starts for 14 to 26 weeks. After notice it is too late."""
        who = who[find_free(self.book)[who]]
        moods.settle(self.book, who)
        weeks = self._roll(self.day)[who].between("weeks safe", 14, 27)
        self.book.safe_until[who] = self.day + 7 * weeks
