from collections.abc import Iterator
from typing import Any

from django.core.management import CommandParser
from rich import box
from rich.console import RenderableType
from rich.table import Table

from accounts.management.base import CallsheetCommand
from scoring.core.readiness.report import Readiness
from scoring.selectors.readiness import read_readiness

SHOWN_LEAVERS = 50


class Command(CallsheetCommand):
    help = "Say whether the data can make a good list, and name last month's leavers."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--json", action="store_true", help="print the report as JSON")

    def handle(self, *args: Any, **options: Any) -> None:
        report = read_readiness()
        if options["json"]:
            self.stdout.write(report.model_dump_json(indent=2))
            return
        console = self.open_console()
        for part in render_report(report):
            console.print(part, soft_wrap=isinstance(part, str))


def render_report(report: Readiness) -> Iterator[RenderableType]:
    yield report.verdict
    yield report.definition
    yield f"{report.accounts:,} accounts can be scored in the week of {report.week}."
    if report.churn is not None:
        since = f" since {report.first_week}" if report.first_week else ""
        yield f"On average {report.churn:.1%} of accounts have left within the horizon{since}."
    oddities = [
        f"{one.source}: {one.rows:,} of {one.total:,} rows ({one.share:.0%}) {one.problem}, "
        f"as for account {one.example}."
        for one in report.oddities
    ]
    missing = [f"{name}: {gain}" for name, gain in report.missing.items()]
    sections = {"Rows that make no sense": oddities, "Missing": missing, "Notes": report.notes}
    for title, lines in sections.items():
        if lines:
            yield "\n  ".join([f"\n{title}", *lines])
    yield f"\n{report.leavers_title}: {report.recent_count:,}"
    if report.recent:
        day = "Last order" if report.kind == "orders" else "Ended"
        table = Table("Account", "Id", day, "Annual value", "", box=box.SIMPLE_HEAD)
        for one in report.recent[:SHOWN_LEAVERS]:
            value = "" if one.value is None else f"{one.value:,.0f} {report.currency}"
            kind = "involuntary: not counted" * one.involuntary
            table.add_row(one.name, one.account_id, str(one.day or ""), value, kind)
        yield table
    if report.recent_count > SHOWN_LEAVERS:
        yield f"Those are the {SHOWN_LEAVERS} largest. --json lists more."
