"""What people are told about a feed."""

from collections.abc import Sequence
from datetime import timedelta

from monitoring.core.feeds.counts import TableCounts
from monitoring.core.feeds.feed import NOUNS, Feed, Gap, name_alert, spell_day
from monitoring.core.feeds.rhythm import Rhythm, Shortfall
from monitoring.core.result import Finding, Result


def describe_gap(rhythm: Rhythm, shortfall: Shortfall, counts: TableCounts) -> Gap:
    series, days = rhythm.series, shortfall.days
    feed, starts, until = series.feed, series.to_day(days.start), series.to_day(days.stop)
    is_over = shortfall.until < len(series.active)
    when = f"since {spell_day(starts)}"
    if is_over:
        when = f"from {spell_day(starts)} to {spell_day(until - timedelta(1))}"
    found, due = series.rows[days].sum(), rhythm.count_rows(shortfall.expected)
    amount = f"{found:,.0f} of about {_round(due)} rows arrived"
    if not found:
        amount = f"about {_round(due)} rows were due"
    message = f"{'Almost no' if found else 'No'} {feed.name} {when}: {amount}."
    unmatched = counts.unmatched[days].sum()
    extra = unmatched - counts.unmatched[rhythm.reference].mean() * (days.stop - days.start)
    if extra > (due - found) / 2:
        message += f" {unmatched:,.0f} rows of those days have an account id that is no customer's."
    elif feed.dimension and counts.whole.rows[days].sum() > found:
        message += f" Other {feed.dimension}s kept arriving."
    return Gap(feed, starts, until, is_over, shortfall.expected, message)


def _round(count: float) -> str:
    return f"{float(f'{count:.2g}'):,.0f}"


def advise(gap: Gap) -> Finding:
    feed = gap.feed
    harm = {
        "usage": "Without these rows, active accounts look quiet.",
        "orders": "Without these rows, regulars look as if they had stopped ordering.",
        "tickets": "Without these rows, accounts in trouble look calm.",
        "payments": "Without these rows, failed payments go unseen.",
    }.get(feed.table, "Without these rows, customers who have left could be listed.")
    response = (
        f"Repair the export or sync, and import the missing {NOUNS[feed.table]}: a held week is "
        "then scored again. Retraining will not help."
    )
    kind, place = name_alert(feed)
    return Finding(kind, f"{gap.message} {harm}", response, place, holds=True)


def advise_on_volume(warned: Sequence[tuple[Feed, Result]]) -> Finding:
    """One warning for a table: about all of it if that is odd, else about its slices."""
    chosen = [pair for pair in warned if not pair[0].dimension][:1] or warned[:3]
    response = (
        "If a holiday or a campaign explains it, nothing is needed. Otherwise compare the newest "
        "import with the system that it came from."
    )
    message = " ".join(result.message for result in dict(chosen).values())
    return Finding("unusual_row_count", message, response, warned[0][0].table)
