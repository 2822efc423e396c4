from typing import Any

from django.core.management import CommandParser

from accounts.management.base import CallsheetCommand
from accounts.services.jobs import run_job
from churnsite.jobs import do_job


class Command(CallsheetCommand):
    help = "Do one job that a page has queued. The worker runs this."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("job_id", type=int)

    def handle(self, *args: Any, job_id: int, **options: Any) -> None:
        run_job(job_id, do_job)
