"""Adding, changing and refreshing sources."""

import logging
import re
from pathlib import Path

from django.conf import settings
from django.utils import timezone
from filelock import FileLock

from accounts.core.errors import Refused
from accounts.core.progress import Progress, ignore_progress
from accounts.core.tables import find_table
from accounts.models.sources import DataSource
from accounts.models.team import User
from accounts.selectors.sources import PREFIX, is_due, list_connections, list_failures
from accounts.services.audit import record_event
from accounts.services.uploads import discard_old_uploads

WHAT_IS_READ = ("table", "folder", "connection", "query", "cursor_column")
CHOICES = ("name", *WHAT_IS_READ, "look_back_days", "every_hours", "skip_bad_rows")


def refresh_sources(only_due: bool = False, progress: Progress = ignore_progress) -> list[str]:
    """Pull every source in use, and say which are failing. One's failure stops no other.

    Since the schedule calls this often, it also clears away uploads that were given up.
    """
    discard_old_uploads()
    for source in DataSource.objects.filter(paused=False):
        if not only_due or is_due(source):
            progress(f"Pulling {source}", 0)
            pull_source(source, retry=not only_due)
    return list_failures()


def pull_source(source: DataSource, user: User | None = None, retry: bool = True) -> None:
    """Import what is new, and record on `source` how that went. A failure imports nothing.

    Without `retry`, a file that was refused is left alone until it changes.
    """
    # Late: the schedule asks every minute, and most installs have nothing to pull.
    from accounts.services.pulls import pull_folder, pull_query

    row = DataSource.objects.filter(id=source.pk)
    with FileLock(settings.HOME / "sources.lock"):
        if not row.exists():
            return
        source.refresh_from_db()
        # The first rows count as its author's, so that the first list is left to them too.
        user = user or (None if source.imports.exists() else source.added_by)
        try:
            rows = pull_folder(source, user, retry) if source.folder else pull_query(source, user)
            if rows or retry or source.query or source.error or not source.pulled_at:
                row.update(pulled_at=timezone.now(), rows=rows, error="")
        except Refused as refusal:
            row.update(error=_reword(source, str(refusal)))
        except Exception as error:
            logging.getLogger(__name__).exception("The source %s failed", source.pk)
            row.update(error=f"Something went wrong ({type(error).__name__}). The log has more.")
        row.update(tried_at=timezone.now())
    if row.exists():
        source.refresh_from_db()


def _reword(source: DataSource, refusal: str) -> str:
    """A source has no mapping options of its own."""
    cure = "by uploading one such file, whose mapping is kept" if source.folder else "in the query"
    return re.sub(r"with --(map \w+=COLUMN|translate '.*')", cure, refusal)


def save_source(source: DataSource, user: User | None, allowed: list[Path] | None) -> None:
    """Check and keep a new or changed source. Its folder must be in `allowed`, if that is given."""
    before = DataSource.objects.filter(id=source.pk).first()
    _check(source, None if before and before.folder == source.folder else allowed)
    if before is None:
        source.added_by = user
        source.save()
    elif any(getattr(before, name) != getattr(source, name) for name in WHAT_IS_READ):
        source.state, source.tried_at = {}, None
        source.save(update_fields=[*CHOICES, "state", "tried_at"])
    else:
        source.save(update_fields=CHOICES)
    what = source.folder or f"{source.table} from {source.connection}: {source.query}"
    record_event(user, "Changed a source" if before else "Added a source", f"{source}: {what}")


def _check(source: DataSource, allowed: list[Path] | None) -> None:
    from accounts.core.pulling.folders import check_folder
    from accounts.core.pulling.queries import check_query

    if not re.fullmatch(r"\w[\w .-]{0,63}", source.name):
        raise Refused("Name the source with up to 64 letters, digits, spaces, dots and dashes.")
    if DataSource.objects.filter(name=source.name).exclude(id=source.pk).exists():
        raise Refused(f"There is already a source called {source}.")
    if not (1 <= source.look_back_days <= 365 and 1 <= source.every_hours <= 720):
        raise Refused("Look back 1 to 365 days, and pull every 1 to 720 hours.")
    if bool(source.folder) == bool(source.query or source.connection):
        raise Refused("Give either a folder, or a connection and a query.")
    source.table = find_table(source.table).name if source.table else ""
    if source.folder:
        source.folder = str(check_folder(source.folder, settings.HOME, allowed))
        return
    source.connection = source.connection.upper().removeprefix(PREFIX)
    if source.connection not in list_connections():
        # What was typed is not repeated, since it may be a URL with its password.
        raise Refused(
            f"Put the database's URL in an environment variable such as {PREFIX}WAREHOUSE, and "
            f"give WAREHOUSE as the connection. Set now: {', '.join(list_connections()) or 'none'}."
        )
    if not source.table:
        raise Refused("Say which table the query gives.")
    if len(source.cursor_column) > 255:
        raise Refused("The column for new rows must be one column's name.")
    source.query = check_query(source.query)


def pause_source(source: DataSource, paused: bool, user: User | None = None) -> None:
    DataSource.objects.filter(id=source.pk).update(paused=paused)
    record_event(user, "Paused a source" if paused else "Resumed a source", source.name)


def remove_source(source: DataSource, user: User | None = None) -> None:
    """What it imported stays."""
    record_event(user, "Removed a source", source.name)
    source.delete()
