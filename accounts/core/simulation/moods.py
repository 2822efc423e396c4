"""Why firms leave. Each week trouble may start or pass; each day a firm may decide to go."""

import numpy as np

from accounts.core.simulation.book import Book
from accounts.core.simulation.days import WORKING_WEEK, weigh_budget_season
from accounts.core.simulation.dice import Dice
from accounts.core.simulation.faults import Fault
from accounts.core.simulation.shape import Shape

WAYS = ("none", "decline", "escalation", "fade")
CONTENT, DECLINE, ESCALATION, FADE = range(4)
ONSET = 0.0158
"""The weekly chance that trouble starts."""
WAY_SHARES = np.array([0, 0.36, 0.32, 0.32])
RECOVERY = np.array([0, 0.055, 0.09, 0.05])
"""The weekly chance that it passes: a false alarm."""
_PEAK_HAZARD = np.array([0, 0.066, 0.078, 0.066]) / 7
_WEEKS_TO_PEAK = np.array([1, 9, 5, 9])
_SUDDEN_HAZARD = 0.0022 / 7

# How readily each offer keeps a firm, by its way of leaving.
_SAVABILITY = {
    "call": (0.6, 1.1, 2.3, 0.2),
    "review": (0.5, 1.9, 1.2, 1.1),
    "discount": (0.8, 1.0, 0.5, 0.2),
}


def weigh_onset(book: Book, shape: Shape, day: int) -> np.ndarray:
    """The chance that trouble starts in the week from `day`. It is higher in the first months."""
    young = 0.85 + 0.9 * np.exp(-(day - book.started).clip(0) / 150)
    chance = ONSET * shape.restlessness**1.2 * book.frailty * young
    return chance.clip(0, 0.9) * (book.safe_until <= day)


def weigh_trouble(
    way: np.ndarray, age: np.ndarray | int, severity: np.ndarray | float
) -> np.ndarray:
    """The daily pull to leave after `age` whole weeks of trouble."""
    return _PEAK_HAZARD[way] * severity * np.minimum(age / _WEEKS_TO_PEAK[way], 1) ** 1.5


def weigh_whim(book: Book, shape: Shape, day: int, fault: Fault | None) -> np.ndarray:
    """The daily pull to leave with no warning: a takeover, a closure, a new boss."""
    pull = _SUDDEN_HAZARD * book.frailty
    if fault and fault.holds("ranking_worsens", day):
        pull = pull * np.where(book.builder, 55, 5)
    return pull * shape.restlessness * (book.safe_until <= day)


def weigh_occasion(term: np.ndarray, renews: np.ndarray, day: int) -> np.ndarray:
    """Multiplies the pull. Annual customers mostly decide in the weeks before they renew."""
    annual = np.where(renews - day <= 45, 2.2, 0.2)
    return np.where(term == 12, annual, 1) * WORKING_WEEK[(day + 3) % 7] * weigh_budget_season(day)


def weigh_resolve(day: int, fault: Fault | None) -> float:
    """The share of decisions to leave that are acted on. The other firms settle down again."""
    if fault and fault.holds("prevalence_halves", day):
        return 0.5
    return 0.3 if fault and fault.holds("ranking_worsens", day) else 1


def draw_decisions(
    book: Book, dice: Dice, shape: Shape, fault: Fault | None, free: np.ndarray
) -> np.ndarray:
    """Which of the `free` firms act today on a decision to leave."""
    day = dice.time
    pull = weigh_trouble(book.way, book.age, book.severity) + weigh_whim(book, shape, day, fault)
    chance = pull * weigh_occasion(book.term, book.renews, day)
    decided = np.flatnonzero(free & dice.flip("decides", chance))
    acts = dice[decided].flip("acts", weigh_resolve(day, fault))
    settle(book, decided[~acts])
    return decided[acts]


def settle(book: Book, who: np.ndarray) -> None:
    book.way[who] = CONTENT
    book.age[who] = 0


def move_moods(book: Book, dice: Dice, shape: Shape) -> None:
    """Set the mood for the week that starts on the dice's day."""
    day = dice.time
    troubled = book.way != CONTENT
    book.age += troubled
    settle(book, (book.ends > day + 400) & dice.flip("recovers", RECOVERY[book.way]))
    new = np.flatnonzero(~troubled & dice.flip("onset", weigh_onset(book, shape, day)))
    book.way[new] = book.shown_way[new] = dice[new].choose("way", WAY_SHARES)
    book.severity[new] = dice[new].spread("severity", 0.2)


def move_habits(book: Book, dice: Dice) -> None:
    """Let trouble show in the week's behaviour, among harmless changes that look like it."""
    day = dice.time
    full = book.severity * np.minimum((book.age + 1) / _WEEKS_TO_PEAK[book.way] * 1.3, 1.3)
    book.strain = np.where(book.way == CONTENT, book.strain * 0.4, full)
    book.swing = 0.88 * book.swing + 0.09 * dice.normal("swing")
    away = dice.flip("main user away", 0.025)
    book.away_until[away] = day + 7 * dice[away].between("weeks away", 1, 4)
    busy = dice.flip("roll-out", 0.012)
    book.busy_until[busy] = day + 7 * dice[busy].between("weeks busy", 2, 7)


def weigh_savability(book: Book, offer: str) -> np.ndarray:
    """Each firm's chance of being saved, relative to the average leaver's when called."""
    early = 0.7 + 0.75 * np.exp(-book.age / 7)
    established = np.where(book.plan > 0, 1.12, 0.8)
    return np.array(_SAVABILITY[offer])[book.way] * early * established
