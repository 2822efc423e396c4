from datetime import date
from typing import Any

from django.core.management import CommandParser

from accounts.management.base import CallsheetCommand, parse_date


class Command(CallsheetCommand):
    help = "Work out when a list's accounts may leave, and how early past leavers were flagged."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--week", type=parse_date, metavar="DATE", help="default: the latest")

    def handle(self, *args: Any, week: date | None, **options: Any) -> None:
        from monitoring.selectors.outages import read_outages
        from scoring.core.outlook.wording import describe_outlook, describe_warning
        from scoring.selectors.exports import pick_runs
        from scoring.services.outlook import make_outlook

        [run] = pick_runs(week, None)
        with self.show_progress() as progress:
            outlook = make_outlook(run, read_outages(), progress)
        self.stdout.write(describe_outlook(run.week, outlook.usual, outlook.shortage))
        self.stdout.write(describe_warning(outlook.warning))
