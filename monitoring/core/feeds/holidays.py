"""Runs of days on which many businesses close. A single closed day needs no calendar."""

from datetime import date, timedelta
from functools import cache

import numpy as np
from dateutil.easter import easter


def is_holiday(day: date) -> bool:
    """Christmas to New Year, Good Friday to Easter Monday, or Thanksgiving and its weekend."""
    thanksgiving = date(day.year, 11, 28 - (date(day.year, 11, 28).weekday() - 3) % 7)
    return (
        not (1, 6) < (day.month, day.day) < (12, 22)
        or -2 <= (day - easter(day.year)).days <= 1
        or 0 <= (day - thanksgiving).days <= 3
    )


@cache
def mark_holidays(since: date, days: int) -> np.ndarray:
    return np.array([is_holiday(since + timedelta(place)) for place in range(days)])
