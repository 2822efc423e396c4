from datetime import date
from typing import Any

from django.core.management import CommandParser

from accounts.management.base import CallsheetCommand, parse_date


class Command(CallsheetCommand):
    help = "Enter the champion with corrected risks as a challenger, if that helps on later weeks."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--as-of", type=parse_date, metavar="DATE", help="use only labels mature by DATE"
        )

    def handle(self, *args: Any, as_of: date | None, **options: Any) -> None:
        from monitoring.services.recalibration import recalibrate_champion

        model, found = recalibrate_champion(as_of)
        result = f"{model} is now a {model.status}." if model else "Nothing was changed."
        self.stdout.write(f"{found} {result}")
