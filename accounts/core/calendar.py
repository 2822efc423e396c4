"""Weeks. A week is named by its Monday, and starts at 00:00 on the business's wall clock."""

from datetime import date, timedelta

WEEK = timedelta(days=7)


def find_monday(day: date) -> date:
    """The last Monday on or before `day`."""
    return day - timedelta(days=day.weekday())


def list_mondays(first: date, last: date) -> list[date]:
    """Every Monday from `first` to `last`, both included."""
    start = find_monday(first + timedelta(days=6))
    return [start + WEEK * n for n in range((last - start).days // 7 + 1)]


def count_weeks(days: int) -> int:
    """Days rounded up to whole weeks."""
    return -(-days // 7)
