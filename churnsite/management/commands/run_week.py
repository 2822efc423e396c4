import json
from datetime import date
from typing import TYPE_CHECKING, Any

from django.core.management import CommandParser

from accounts.management.base import CallsheetCommand, parse_date

if TYPE_CHECKING:
    from churnsite.weekly import WeekResult
    from scoring.services.lists import Draft


class Command(CallsheetCommand):
    help = "Make the call list for the last Monday on or before a date. Trains first if need be."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--as-of", type=parse_date, metavar="DATE", help="default: today")
        parser.add_argument("--dry-run", action="store_true", help="show the list; store no run")
        parser.add_argument("--json", action="store_true", help="print the result as JSON")

    def handle(self, *args: Any, as_of: date | None, dry_run: bool, **options: Any) -> None:
        from churnsite.weekly import run_week

        with self.show_progress() as progress:
            result = run_week(as_of, dry_run=dry_run, progress=progress)
        if options["json"]:
            keys = ("week", "status", "listed", "held_out", "alerts", "notes")
            found = {key: getattr(result, key) for key in keys} | {"dry_run": dry_run}
            self.stdout.write(json.dumps(found, indent=2, default=str))
            return
        if result.draft:
            self.print_draft(result.draft)
        self.stdout.write("\n".join([describe_result(result), *result.notes]))

    def print_draft(self, draft: "Draft") -> None:
        from rich import box
        from rich.table import Table

        from accounts.models.account import Account

        listed = draft.select_arm("call")
        names = Account.objects.in_bulk(listed["account_id"].tolist())
        table = Table("Rank", "Account", "Risk", "Value", "Reasons", box=box.SIMPLE_HEAD)
        for rank, row in enumerate(listed.itertuples(), 1):
            table.add_row(
                str(rank),
                str(names[row.account_id]),
                f"{row.risk:.0%}" if row.risk >= 0 else "",
                f"{row.value:,.0f}" if row.value >= 0 else "",
                "\n".join(reason["text"] for reason in row.reasons),
            )
        self.open_console().print(table)


def describe_result(result: "WeekResult") -> str:
    counts = f"{result.listed:,} accounts to call and {result.held_out:,} held out"
    if result.draft:
        return f"A dry run: the week of {result.week} would have {counts}. No episode was opened."
    if result.repeated:
        return f"The week of {result.week} was already released, with {counts}. Nothing changed."
    return f"Released the week of {result.week}: {counts}. See it with `callsheet export list`."
