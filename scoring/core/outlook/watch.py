"""The watchlist's groups by time left, and their plays until the team writes its own."""

from typing import NamedTuple

from scoring.core.outlook import WEEKS


class Band(NamedTuple):
    key: str
    name: str
    last_week: int
    play: str


BANDS = (
    Band("week_1", "1 week left", 1, "Make the save offer"),
    Band("weeks_2_3", "2 to 3 weeks left", 3, "Make a personal call to whoever decides"),
    Band("weeks_4_6", "4 to 6 weeks left", 6, "Review with them the value that they get"),
    Band("weeks_7_12", "7 to 12 weeks left", WEEKS, "Agree goals and a date for the next review"),
)


def find_band(weeks_left: int) -> Band:
    return next(band for band in BANDS if weeks_left <= band.last_week)
