"""Work for the django-q2 worker.

A worker forked after LightGBM has run can hang, so a task does its work in a process of its own.
"""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from django.conf import settings
from django_q.tasks import async_task

PROJECT = Path(__file__).parent.parent


def queue_command(*arguments: str) -> None:
    """Have the worker run `callsheet ARGUMENTS`. It may run twice, so it must claim its work."""
    async_task("accounts.tasks.run_command", *arguments)


def run_command(*arguments: str) -> int:
    return start_command(*arguments, stdout=subprocess.DEVNULL).wait()


def start_command(*arguments: str, **options: Any) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-m", "churnsite", *arguments],
        cwd=PROJECT,
        env={**os.environ, "CALLSHEET_HOME": str(settings.HOME)},
        stdin=subprocess.DEVNULL,
        **options,
    )
