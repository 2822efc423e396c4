"""A firm's future without calls: its chance of leaving, and whether it will."""

import numpy as np

from accounts.core.simulation import moods
from accounts.core.simulation.book import Book
from accounts.core.simulation.contracts import (
    AT_ONCE,
    ATTEMPTS,
    RETRY_DAYS,
    WITHDRAWAL_DAYS,
    WITHDRAWN,
    Day,
)
from accounts.core.simulation.days import NEVER, find_renewal
from accounts.core.simulation.dice import Dice
from accounts.core.simulation.faults import Fault
from accounts.core.simulation.firms import CANCELLED, PAST_DUE
from accounts.core.simulation.ledger import Ledger
from accounts.core.simulation.shape import Shape

GRACE_DAYS = 5


def play_ahead(
    book: Book, dice: Dice, shape: Shape, fault: Fault | None, horizon: int
) -> np.ndarray:
    """The labels that will come true, by playing a copy with the luck that is in store."""
    book, monday = book[np.arange(len(book))], dice.time
    leaves = np.zeros(len(book), bool)
    for day in range(monday, monday + horizon):
        today = Dice(dice.seed, day, book.key)
        if day > monday and (day - monday) % 7 == 0:
            moods.move_moods(book, today, shape)
        who = Day(book, today, shape, fault, Ledger(kept=False)).run()
        ends, withdraws = book.ends[who], book.withdraws[who]
        long_notice = (ends - day > horizon - 7) & (withdraws >= monday + horizon + GRACE_DAYS)
        in_window = (ends < monday + horizon) & (withdraws == NEVER)
        leaves[who] |= long_notice | in_window | (book.status[who] == CANCELLED)
    return leaves


def weigh_risk(
    book: Book, monday: int, shape: Shape, fault: Fault | None, horizon: int
) -> np.ndarray:
    """The chance of a label of 1, by the forward algorithm over moods.

    Trouble that has not yet begun is given the mean severity. Pauses and card failures that have
    not yet begun are ignored: each pre-empts about one cancellation in a hundred or fewer.
    """
    ways = np.arange(1, len(moods.WAYS))
    troubled = (book.way != moods.CONTENT).astype(float)
    content = 1 - troubled
    later = np.zeros((0, len(ways), len(book)))  # By the week in which it began, and its way.
    risk = np.zeros(len(book))
    lapses = book.invoiced + RETRY_DAYS * (ATTEMPTS - 1)
    doomed = (book.status == PAST_DUE) & (book.retries + RETRY_DAYS * book.failures_left > lapses)
    for day in range(monday, monday + horizon):
        week, weekday = divmod(day - monday, 7)
        if week and not weekday:
            onset = content * moods.weigh_onset(book, shape, day)
            recovered = troubled * moods.RECOVERY[book.way]
            passed = later * moods.RECOVERY[ways, None]
            content += recovered + passed.sum(axis=(0, 1)) - onset
            troubled -= recovered
            later = np.concatenate([later - passed, [moods.WAY_SHARES[ways, None] * onset]])
        renews = find_renewal(book.started, book.term, day)
        occasion = moods.weigh_occasion(book.term, renews, day) * ~(doomed & (day >= lapses))
        whim = moods.weigh_whim(book, shape, day, fault)
        pull = moods.weigh_trouble(book.way, book.age + week, book.severity)
        later_pull = moods.weigh_trouble(ways, np.arange(week)[::-1, None], 1)[..., None]
        decided = np.zeros(len(book))
        for mass, trouble in ((content, 0), (troubled, pull), (later, later_pull)):
            going = mass * (trouble + whim) * occasion
            mass -= going
            decided += going.reshape(-1, len(book)).sum(axis=0) if going.size else 0
        resolve = moods.weigh_resolve(day, fault)
        content += decided * (1 - resolve)
        risk += (
            decided
            * resolve
            * _weigh_label(book.term, renews - day, monday + horizon - day, horizon)
        )
    return risk


def _weigh_label(term: np.ndarray, notice: np.ndarray, days_left: int, horizon: int) -> np.ndarray:
    """The chance that leaving today, with `days_left` in the window, makes a label of 1."""
    long_notice = notice > horizon - 7
    days_to_withdraw = np.minimum(notice, days_left + GRACE_DAYS) - 1
    stands = 1 - WITHDRAWN * np.minimum(days_to_withdraw / WITHDRAWAL_DAYS, 1)
    at_once = AT_ONCE * (term == 1)
    return at_once + (1 - at_once) * stands * (long_notice | (notice < days_left))
