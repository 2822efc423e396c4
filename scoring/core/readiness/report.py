"""The readiness report, the same on the command line and on a page."""

from datetime import date

from pydantic import BaseModel


class Leaver(BaseModel):
    """`day` is its last subscription's end or, in a shop, its last order. `value` is annual."""

    account_id: str
    name: str = ""
    value: float | None = None
    day: date | None = None
    notice_on: date | None = None
    involuntary: bool = False


class Oddity(BaseModel):
    """`rows` of a table's `total` have the problem. `example` is the account of one."""

    source: str
    problem: str
    rows: int
    total: int
    example: str

    @property
    def share(self) -> float:
        return self.rows / self.total

    @property
    def is_common(self) -> bool:
        return self.share >= 0.05


class Readiness(BaseModel):
    kind: str
    definition: str
    currency: str
    week: date
    """The last Monday that the data reaches, on which it has `accounts` to score."""
    data_end: date | None
    accounts: int
    first_week: date | None
    weekly_churn: list[float]
    """The share of each week's accounts that left within the horizon, from `first_week` on."""
    churn: float | None
    leaver_count: int
    shortage: str
    missing: dict[str, str]
    """What is not in the data, and what it would add."""
    notes: list[str]
    oddities: list[Oddity]
    leavers_title: str
    recent_count: int
    recent: list[Leaver]

    @property
    def verdict(self) -> str:
        if self.shortage:
            return f"A rule can rank the list, but no model can be trained yet. {self.shortage}."
        weeks = f" over {len(self.weekly_churn)} weeks" if len(self.weekly_churn) > 1 else ""
        text = f"There is enough to train a model: {self.leaver_count:,} leavers{weeks}."
        if any(oddity.is_common for oddity in self.oddities):
            return f"{text} But many rows make no sense, so check those first."
        return text
