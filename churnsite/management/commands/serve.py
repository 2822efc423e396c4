from typing import Any

from django.core.management import CommandParser

from accounts.management.base import CallsheetCommand


class Command(CallsheetCommand):
    help = "Run the web server and the worker that makes each Monday's list."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, default=8000, help="default: 8000")
        parser.add_argument("--host", default="127.0.0.1", help="default: this machine only")

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        from churnsite.serving import serve

        serve(host, port, say=self.stdout.write)
