"""Sources, and what the server's environment lets them reach.

Whoever runs the server names the databases and folders. A page can only choose among them.
"""

import os
from datetime import timedelta
from pathlib import Path

from django.utils import timezone

from accounts.core.errors import Refused
from accounts.models.sources import DataSource

PREFIX = "CALLSHEET_SOURCE_"
RETRY_AFTER = timedelta(hours=1)


def list_connections() -> list[str]:
    names = (name for name, url in os.environ.items() if name.startswith(PREFIX) and url)
    return sorted(name.removeprefix(PREFIX) for name in names)


def read_url(connection: str) -> str:
    if not (url := os.environ.get(PREFIX + connection)):
        raise Refused(f"The environment variable {PREFIX}{connection} is not set for this process.")
    return url


def list_allowed_folders() -> list[Path]:
    named = os.environ.get("CALLSHEET_FOLDERS", "").split(os.pathsep)
    return [Path(text).expanduser().resolve() for text in named if text.strip()]


def find_source(name: str) -> DataSource:
    if not (source := DataSource.objects.filter(name=name).first()):
        raise Refused("There is no source of that name. See: callsheet sources")
    return source


def list_failures() -> list[str]:
    """A sentence for each source in use whose last pull failed."""
    failed = DataSource.objects.filter(paused=False).exclude(error="")
    return [f"The source {source} could not be pulled. {source.error}" for source in failed]


def is_due(source: DataSource) -> bool:
    """A folder is always worth a look. A query waits its turn, and less long after a failure."""
    if source.folder or not source.tried_at:
        return True
    wait = RETRY_AFTER if source.error else timedelta(hours=source.every_hours)
    return timezone.now() - source.tried_at >= wait
