"""One day in the life of every contract. Billing runs at night and people act by day."""

from dataclasses import dataclass

import numpy as np

from accounts.core.simulation import moods
from accounts.core.simulation.book import Book
from accounts.core.simulation.days import NEVER, find_renewal
from accounts.core.simulation.dice import Dice
from accounts.core.simulation.faults import Fault
from accounts.core.simulation.firms import (
    ACTIVE,
    CANCELLED,
    PAST_DUE,
    PAUSED,
    TRIAL,
    TRIAL_CONVERSION,
    TRIAL_DAYS,
    TRIAL_SHARE,
    WAITING,
)
from accounts.core.simulation.ledger import FAILED, PAID, REFUNDED, Ledger
from accounts.core.simulation.shape import Shape

AT_ONCE = 0.3
"""The share of monthly leavers that cancel without notice."""
WITHDRAWN = 0.12
WITHDRAWAL_DAYS = 14
RETRY_DAYS, ATTEMPTS = 4, 4


def find_free(book: Book) -> np.ndarray:
    """The population: paying, and not under notice."""
    return ((book.status == ACTIVE) | (book.status == PAST_DUE)) & (book.ends == NEVER)


@dataclass
class Day:
    book: Book
    dice: Dice
    shape: Shape
    fault: Fault | None
    ledger: Ledger

    def run(self) -> np.ndarray:
        """Play the day, and return who cancelled or gave notice."""
        book, day = self.book, self.dice.time
        for appointments, step in ((book.ends, self.end), (book.retries, self.retry)):
            if len(due := np.flatnonzero(appointments == day)):
                step(due)
        self.renew(np.flatnonzero(book.renews == day))
        free = find_free(book)
        leaving = moods.draw_decisions(book, self.dice, self.shape, self.fault, free)
        self.give_notice(leaving)
        free[leaving] = False
        self.adjust(free & (book.status == ACTIVE))
        for appointments, step in (
            (book.withdraws, self.withdraw),
            (book.resumes, self.resume),
            (book.trial_ends, self.end_trial),
            (book.started, self.sign_up),
        ):
            if len(due := np.flatnonzero(appointments == day)):
                step(due)
        return leaving

    def by_day(self, who: np.ndarray) -> np.ndarray:
        return self.dice.time + 0.25 + 0.65 * self.dice[who].uniform("hour")

    def by_night(self, who: np.ndarray) -> np.ndarray:
        return self.dice.time + 0.04 + 0.1 * self.dice[who].uniform("billing hour")

    def sign_up(self, who: np.ndarray) -> None:
        book, day = self.book, self.dice.time
        back = book.status[who] != WAITING
        book.spell[who] += back
        book.ends[who], book.involuntary[who] = NEVER, False
        book.renews[who] = find_renewal(book.started[who], book.term[who], day)
        moods.settle(book, who)
        trying = ~back & self.dice[who].flip("trial", TRIAL_SHARE)
        book.status[who] = np.where(trying, TRIAL, ACTIVE)
        book.trial_ends[who[trying]] = day + TRIAL_DAYS
        self.ledger.note(book, who, self.by_day(who))
        self.start_paying(who[~trying])

    def end_trial(self, who: np.ndarray) -> None:
        book = self.book
        stays = self.dice[who].flip("converts", TRIAL_CONVERSION)
        book.status[who] = np.where(stays, ACTIVE, CANCELLED)
        book.ends[who[~stays]] = self.dice.time
        self.ledger.note(book, who, self.by_day(who), add_on=False)
        self.ledger.note_add_on(book, who[stays], self.by_day(who[stays]))
        self.start_paying(who[stays])

    def start_paying(self, who: np.ndarray) -> None:
        self.invoice(who)
        self.ledger.collect(self.book, who, self.by_day(who), PAID)

    def invoice(self, who: np.ndarray) -> None:
        book = self.book
        book.invoiced[who] = self.dice.time
        book.owed[who] = (book.seats[who] * book.price[who] + book.add_on[who]) * book.term[who]

    def renew(self, who: np.ndarray) -> None:
        book, day = self.book, self.dice.time
        book.renews[who] = find_renewal(book.started[who], book.term[who], day)
        who = who[book.status[who] == ACTIVE]
        dice, at = self.dice[who], self.by_night(who)
        dearer = dice.flip("price rise", 0.025 * book.term[who]) & (day - book.started[who] > 360)
        book.price[who[dearer]] *= 1.06
        self.invoice(who)
        fails = dice.flip("card fails", np.where(book.way[who] == moods.FADE, 0.07, 0.035))
        late = who[fails]
        book.status[late], book.retries[late] = PAST_DUE, day + RETRY_DAYS
        book.failures_left[late] = dice[fails].choose("failures", (52, 24, 12, 12))
        self.ledger.collect(book, who, at, np.where(fails, FAILED, PAID))
        self.ledger.note(book, who, at, routine=~dearer & ~fails)
        refunded = who[~fails & dice.flip("refund", 0.004)]
        self.ledger.collect(book, refunded, self.by_day(refunded), REFUNDED)

    def retry(self, who: np.ndarray) -> None:
        book, day = self.book, self.dice.time
        fails = book.failures_left[who] > 0
        lost = fails & (day - book.invoiced[who] >= RETRY_DAYS * (ATTEMPTS - 1))
        book.failures_left[who] -= fails
        book.retries[who] = np.where(fails & ~lost, day + RETRY_DAYS, NEVER)
        book.status[who[~fails]] = ACTIVE
        book.involuntary[who[lost]] = True
        self.close(who[lost])
        self.ledger.collect(book, who, self.by_night(who), np.where(fails, FAILED, PAID))
        self.ledger.note(book, who[~fails | lost], self.by_night(who[~fails | lost]))

    def give_notice(self, who: np.ndarray) -> None:
        if not len(who):
            return
        book, day, dice = self.book, self.dice.time, self.dice[who]
        book.ends[who] = book.renews[who]
        book.failures_left[who] = 0
        at_once = (book.term[who] == 1) & dice.flip("at once", AT_ONCE)
        second_thoughts = day + dice.between("withdrawal day", 1, WITHDRAWAL_DAYS + 1)
        stays = ~at_once & dice.flip("withdraws", WITHDRAWN) & (second_thoughts < book.ends[who])
        book.withdraws[who[stays]] = second_thoughts[stays]
        self.close(who[at_once])
        self.ledger.note(book, who, self.by_day(who))

    def withdraw(self, who: np.ndarray) -> None:
        self.book.ends[who] = self.book.withdraws[who] = NEVER
        moods.settle(self.book, who)
        self.ledger.note(self.book, who, self.by_day(who))

    def end(self, who: np.ndarray) -> None:
        self.close(who)
        self.ledger.note(self.book, who, np.full(len(who), float(self.dice.time)))

    def close(self, who: np.ndarray) -> None:
        book, day, dice = self.book, self.dice.time, self.dice[who]
        book.status[who], book.ends[who], book.retries[who] = CANCELLED, day, NEVER
        returns = dice.flip("comes back", np.where(book.involuntary[who], 0.3, 0.08))
        book.started[who[returns]] = day + dice[returns].between("days away", 14, 240)

    def adjust(self, free: np.ndarray) -> None:
        """Seats bought and given up, plans changed, add-ons dropped and pauses."""
        book, day = self.book, self.dice.time
        who = np.flatnonzero(free & self.dice.flip("reviews the contract", 0.012))
        dice = self.dice[who]
        declining, content = book.way[who] == moods.DECLINE, book.way[who] == moods.CONTENT
        monthly = book.term[who] == 1
        weights = np.zeros((len(who), 6))
        weights[:, 0] = 0.09 * content
        weights[:, 1] = (0.04 + 0.3 * declining) * (book.seats[who] > 1) * (0.3 + 0.7 * monthly)
        weights[:, 2] = 0.01 * content * (book.plan[who] < 3)
        weights[:, 3] = (0.06 + 0.3 * declining) * (book.add_on[who] > 0)
        weights[:, 4] = 0.012 * content * monthly
        weights[:, 5] = 1 - weights.sum(axis=1)
        change = dice.choose("change", weights)
        step = np.ceil(book.seats[who] * (0.05 + 0.25 * dice.uniform("seats"))).astype(np.int64)
        book.seats[who] += step * (change == 0) - step * (change == 1)
        book.plan[who[change == 2]] += 1
        book.price[who[change == 2]] *= 1.5
        dropped, paused = who[change == 3], who[change == 4]
        self.ledger.note_add_on(book, dropped, self.by_day(dropped), dropped=True)
        book.add_on[dropped] = 0
        book.status[paused] = PAUSED
        book.resumes[paused] = day + dice[change == 4].between("pause", 28, 90)
        changed = who[(change < 3) | (change == 4)]
        self.ledger.note(book, changed, self.by_day(changed))

    def resume(self, who: np.ndarray) -> None:
        self.book.status[who], self.book.resumes[who] = ACTIVE, NEVER
        self.ledger.note(self.book, who, self.by_day(who))
