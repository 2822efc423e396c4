from datetime import date
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from accounts.core.errors import Refused
from accounts.core.simulation import FAULTS, KINDS, History, write_tables
from accounts.core.simulation.files import FORMATS
from accounts.core.tables import TABLES
from accounts.management.base import CallsheetCommand, parse_date


class Command(CallsheetCommand):
    help = "Write a simulated company's input files, ready for import_data."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("folder", type=Path, metavar="DIR")
        add("--kind", choices=KINDS, default="subscription", help="default: subscription")
        add(
            "--accounts",
            type=int,
            default=3000,
            metavar="N",
            help="paying at any time; for a shop, ordering in a month (default: 3000)",
        )
        add("--weeks", type=int, default=70, metavar="N", help="of history (default: 70)")
        add("--seed", type=int, default=0, metavar="N", help="another seed is another company")
        add(
            "--end",
            type=parse_date,
            metavar="DATE",
            help="the data stops at the Monday on or before this (default: today)",
        )
        add("--format", choices=FORMATS, default="csv", help="default: csv")
        faults = "; ".join(f"{name}: {effect}" for name, effect in FAULTS.items())
        add("--fault", type=lambda name: name.replace("-", "_"), metavar="NAME", help=faults)
        add(
            "--current-state",
            action="store_true",
            help="write subscriptions instead of subscription_changes",
        )
        add(
            "--truth",
            type=Path,
            metavar="FILE",
            help="also write the hidden truth, to a .csv or .parquet file outside DIR",
        )

    def handle(self, *args: Any, folder: Path, truth: Path | None, **options: Any) -> None:
        try:
            check_destination(folder, truth)
            with self.show_progress() as progress:
                history = History(
                    **{name: options[name] for name in ("kind", "accounts", "weeks", "seed")},
                    end=options["end"] or date.today(),
                    fault=options["fault"],
                    current_state=options["current_state"],
                    truth=truth is not None,
                    progress=progress,
                )
                elsewhere = {"truth": truth} if truth else {}
                written = write_tables(history, folder, options["format"], elsewhere)
        except OSError as error:
            place = error.filename or folder
            raise Refused(f"Cannot write to {place}: {error.strerror or error}.") from error
        for path, rows in written.items():
            self.stdout.write(f"{rows:>12,} rows  {path}")
        self.tell(f"This simulated data reaches Monday {history.end}. Next: import_data {folder}")


def check_destination(folder: Path, truth: Path | None) -> None:
    """Never overwrite tables that may be real, mix with them, or leave the truth among inputs."""
    if folder.exists():
        for path in sorted(folder.iterdir()):
            if path.is_file() and path.name.lower().startswith(tuple(TABLES)):
                raise Refused(f"{folder} already holds {path.name}. Name a new or empty folder.")
    if truth is None:
        return
    if truth.suffix[1:] not in FORMATS:
        raise Refused(f"The truth file must end in .csv or .parquet: {truth} does not.")
    if truth.resolve().is_relative_to(folder.resolve()):
        raise Refused(f"Put the truth outside {folder}, where import_data will not read it.")
    if truth.exists():
        raise Refused(f"{truth} already exists. Name a new file.")
