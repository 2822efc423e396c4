"""The simulated calendar. A day is a whole number since 1970, and a moment is a fraction of one."""

from datetime import date, timedelta

import numpy as np

EPOCH = date(1970, 1, 1)
NEVER = 10**6
FIRST_YEAR, LAST_YEAR = 1990, 2150

_MONTH_START = np.arange("1970-01", "2200-01", dtype="M8[M]").astype("M8[D]").astype(np.int64)
_MONTH_OF = np.repeat(np.arange(len(_MONTH_START) - 1), np.diff(_MONTH_START))

WORKING_WEEK = np.array([1.3, 1.4, 1.38, 1.32, 1.1, 0.27, 0.23])


def to_day(when: date) -> int:
    return (when - EPOCH).days


def to_date(day: int) -> date:
    return EPOCH + timedelta(days=day)


def to_times(moments: np.ndarray) -> np.ndarray:
    """Timestamps to the second; NEVER is missing."""
    seconds = np.floor(np.asarray(moments) * 86400.0).astype(np.int64).astype("M8[s]")
    return np.where(moments >= NEVER, np.datetime64("NaT", "s"), seconds).astype("M8[us]")


def find_renewal(started: np.ndarray, term: np.ndarray, after: int | np.ndarray) -> np.ndarray:
    """The first day later than `after` that is a whole number of `term` months from `started`."""
    first = _MONTH_OF[started]
    into_month = started - _MONTH_START[first]

    def place(month: np.ndarray) -> np.ndarray:
        return np.minimum(_MONTH_START[month] + into_month, _MONTH_START[month + 1] - 1)

    month = first + (_MONTH_OF[after] - first) // term * term
    candidate = place(month)
    return np.where(candidate > after, candidate, place(month + term))


def weigh_workday(day: int, region: str) -> float:
    """How busy offices are, where an ordinary week averages 1."""
    when = to_date(day)
    weight = float(WORKING_WEEK[when.weekday()])
    if (when.month, when.day) in ((12, 25), (1, 1)):
        return min(weight, 0.15)
    if when.month == 12 and when.day >= 23:
        return weight * 0.5
    if region == "North America":
        thanksgiving = when.month == 11 and 0 <= when.day - 22 - (when.weekday() - 3) < 7
        if (thanksgiving and when.weekday() in (3, 4)) or (when.month, when.day) == (7, 4):
            return weight * 0.3
    if when.month == 8 and region in ("Europe", "UK and Ireland"):
        return weight * (0.75 if region == "Europe" else 0.88)
    return weight


def weigh_budget_season(day: int) -> float:
    """Cancellations peak as budgets are reset in January, and ebb in summer."""
    return 1 + 0.1 * float(np.cos(2 * np.pi * (day % 365.25 - 15) / 365.25))


def _weigh_shopping_days() -> np.ndarray:
    days = np.arange(len(_MONTH_OF))
    in_year = days % 365.25
    christmas = 0.55 * np.exp(-(((in_year - 335) / 18) ** 2))
    lulls = 0.2 * np.exp(-(((in_year - 15) / 20) ** 2)) + 0.12 * np.exp(
        -(((in_year - 215) / 30) ** 2)
    )
    weekday = np.array([1.1, 1.05, 1.0, 1.0, 0.9, 0.85, 1.1])[(days + 3) % 7]
    return (1 + christmas - lulls) * weekday


_SHOP_CLOCK = np.concatenate([[0], np.cumsum(_weigh_shopping_days())])
_DAYS = np.arange(len(_SHOP_CLOCK), dtype=float)


def read_shop_clock(day: int) -> float:
    """Shoppers' time at the start of `day`. It runs fast before Christmas and slow in January."""
    return float(_SHOP_CLOCK[day])


def from_shop_clock(readings: np.ndarray) -> np.ndarray:
    return np.interp(readings, _SHOP_CLOCK, _DAYS)
