import json
from typing import Any

from django.core.management import CommandParser

from accounts.management.base import CallsheetCommand
from monitoring.core.driver_wording import describe_driver, describe_e_value


class Command(CallsheetCommand):
    help = "Compare each signal's raw link with churn to its link among otherwise alike accounts."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "signals", nargs="*", metavar="SIGNAL", help="default: those that predict most"
        )
        parser.add_argument("--if-due", action="store_true", help="keep a study under 4 weeks old")
        parser.add_argument("--json", action="store_true", help="print the estimates as JSON")

    def handle(self, *args: Any, signals: list[str], if_due: bool, **options: Any) -> None:
        from monitoring.services.studies import study_drivers

        with self.show_progress() as progress:
            found = study_drivers(signals, if_due and not signals, progress).report["signals"]
        if wanted := {name.casefold() for name in signals}:
            found = [one for one in found if one["name"].casefold() in wanted]
        if len(found) < max(1, len(wanted)):
            self.tell("A signal is left out where either side of it has too few leavers.")
        if options["json"]:
            self.stdout.write(json.dumps(found, indent=2))
            return
        for one in found:
            self.stdout.write(f"{one['name']}: {describe_driver(one)} {describe_e_value(one)}\n\n")
