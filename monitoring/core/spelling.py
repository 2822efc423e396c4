"""Dates and shares as they stand in a reading's sentence."""

from datetime import date


def spell_day(day: date) -> str:
    return f"{day.day} {day:%b %Y}"


def spell_share(share: float) -> str:
    return f"{share:.1%}" if 0 < abs(share) < 0.0995 else f"{share:.0%}"


def spell_weeks(count: int) -> str:
    return f"{count} week{'s' * (count != 1)}"
