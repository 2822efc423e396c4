from typing import Any

from accounts.management.base import CallsheetCommand


class Command(CallsheetCommand):
    help = "Pull the sources that are due, and refresh the pages and monitors. `serve` runs this."

    def handle(self, *args: Any, **options: Any) -> None:
        from churnsite.upkeep import keep_up

        for problem in keep_up():
            self.tell(problem)
