"""What the Data health page shows."""

from dataclasses import dataclass
from datetime import date

from monitoring.core.feeds.feed import NOUNS, Feed
from monitoring.core.result import Status
from monitoring.models.readings import Reading
from monitoring.selectors.readings import BY_SLICE

SEVERITY = {Status.HOLD.value: 2, Status.WARN.value: 1}
OF_THE_LIST = ("contract_test", "score_distribution", "overlap")


@dataclass(frozen=True)
class FeedRow:
    feed: Feed
    count: Reading
    freshness: Reading

    @property
    def status(self) -> str:
        return max(self.count.status, self.freshness.status, key=lambda one: SEVERITY.get(one, 0))

    @property
    def last_day(self) -> date | None:
        day = self.freshness.detail.get("last_day")
        return date.fromisoformat(day) if day else None

    @property
    def label(self) -> str:
        return self.feed.value or self.feed.table.replace("_", " ").capitalize()


class Health:
    """One week's readings from before the release."""

    def __init__(self, week: date) -> None:
        self.week = week
        self.readings: dict[str, list[Reading]] = {name: [] for name in (*BY_SLICE, *OF_THE_LIST)}
        for reading in Reading.objects.filter(week=week, monitor__in=self.readings):
            self.readings[reading.monitor].append(reading)
        fresh = {reading.slice: reading for reading in self.readings["freshness"]}
        feeds = [
            FeedRow(
                Feed(*(one.detail[key] for key in ("table", "dimension", "value"))),
                one,
                fresh[one.slice],
            )
            for one in self.readings["row_count"]
        ]
        tables, cuts = list(NOUNS), ["", "source", "region", "segment"]
        self.feeds = sorted(
            feeds,
            key=lambda row: (
                tables.index(row.feed.table),
                cuts.index(row.feed.dimension),
                -row.count.detail.get("usual", 0),
            ),
        )

    def choose_feed(self, name: str) -> FeedRow | None:
        """The one asked for, or else the one that most needs a look."""
        asked = [row for row in self.feeds if row.count.slice == name]
        return max(asked or self.feeds, key=lambda row: SEVERITY.get(row.status, 0), default=None)

    def list_shown(self, chosen: FeedRow | None) -> list[FeedRow]:
        """Every table, the chosen table's slices, and any slice that is out by itself."""
        out = {
            row.feed.table
            for row in self.feeds
            if not row.feed.dimension and row.status in SEVERITY
        }
        return [
            row
            for row in self.feeds
            if not row.feed.dimension
            or (chosen and row.feed.table == chosen.feed.table)
            or (row.status in SEVERITY and row.feed.table not in out)
        ]

    def list_blanks(self) -> list[Reading]:
        return [one for one in self.readings["missing_rate"] if one.status in SEVERITY]


def list_checked_weeks() -> list[date]:
    """Newest first."""
    checked = Reading.objects.filter(monitor="freshness").order_by("-week")
    return list(checked.values_list("week", flat=True).distinct())
