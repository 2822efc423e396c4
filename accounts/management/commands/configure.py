from typing import Any

from django.core.management import CommandParser

from accounts.management.base import CallsheetCommand, parse_pair
from accounts.services.settings import change_settings


class Command(CallsheetCommand):
    help = "Show the settings, or change some. KEY= with no value restores the default."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("changes", nargs="*", type=parse_pair, metavar="KEY=VALUE")

    def handle(self, *args: Any, changes: list[tuple[str, str]], **options: Any) -> None:
        named = dict(changes)
        for key, value in change_settings(named):
            if key in named or not named:
                self.stdout.write(f"{key}={','.join(value) if isinstance(value, tuple) else value}")
