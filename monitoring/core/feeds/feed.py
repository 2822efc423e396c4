"""A feed is a table or one slice of it; a gap is days on which it lacks its rows."""

from dataclasses import dataclass
from datetime import date

NOUNS = {
    "usage": "usage",
    "tickets": "tickets",
    "payments": "payments",
    "orders": "orders",
    "subscription_changes": "subscription changes",
    "subscriptions": "new subscriptions",
    "snapshots": "snapshots",
}


@dataclass(frozen=True, order=True)
class Feed:
    table: str
    dimension: str = ""
    value: str = ""

    def __str__(self) -> str:
        """The `slice` of its readings."""
        return f"{self.table}: {self.dimension} {self.value}" if self.dimension else self.table

    @property
    def name(self) -> str:
        """As in a sentence: "usage from the source ios"."""
        origin = f" from the {self.dimension} {self.value}" if self.dimension else ""
        return NOUNS[self.table] + origin


@dataclass(frozen=True)
class Gap:
    """From `starts` up to `until`. `expected` counts the active account-days that were due."""

    feed: Feed
    starts: date
    until: date
    is_over: bool
    expected: float
    message: str
    id: int | None = None
    """Its incident, once it has one."""
    is_dismissed: bool = False
    is_repaired: bool = False


def spell_day(day: date) -> str:
    return f"{day:%A} {day.day} {day:%B}"


def name_alert(feed: Feed) -> tuple[str, str]:
    """The kind and slice of the alert that a gap in `feed` raises."""
    return f"{feed.table}_missing", feed.value or feed.table
