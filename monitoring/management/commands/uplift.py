import json
from typing import Any

from django.core.management import CommandParser

from accounts.management.base import CallsheetCommand


class Command(CallsheetCommand):
    help = "Learn whom a call changes, and say whether to rank by it."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--json", action="store_true", help="print the whole study as JSON")

    def handle(self, *args: Any, **options: Any) -> None:
        from monitoring.services.studies import study_uplift

        with self.show_progress() as progress:
            report = study_uplift(progress).report
        if options["json"]:
            self.stdout.write(json.dumps(report, indent=2))
            return
        evidence, advice = report["evidence"], report["advice"]
        self.stdout.write(advice["message"])
        if rate := evidence.get("save_rate"):
            self.stdout.write(
                f"From {evidence['rows']:,} randomised accounts, of which {evidence['held_out']:,} "
                f"were left alone, treatment saves about {rate['value']:.0%} of leavers "
                f"({rate['low']:.0%} to {rate['high']:.0%}). An uplift is given for "
                f"{report['claimed']:.0%} of this week's accounts."
            )
        if advice["verdict"] == "switch":
            self.stdout.write("The setting for it is `callsheet configure rank_by=uplift`.")
