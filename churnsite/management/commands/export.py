import io
from datetime import date
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from accounts.core.errors import Refused
from accounts.core.files import write_whole
from accounts.management.base import CallsheetCommand, parse_date

EXPORTS = ["list", "scores", "assignments", "labels", "features", "coupons", "coupon_assignments"]


class Command(CallsheetCommand):
    help = "Write a week's list, scores, assignments, labels, features or coupons."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("what", choices=EXPORTS)
        parser.add_argument("--week", type=parse_date, metavar="DATE", help="default: the latest")
        parser.add_argument("--through", type=parse_date, metavar="DATE", help="the last week")
        parser.add_argument(
            "--out", type=Path, metavar="FILE", help="a .csv, .xlsx or .parquet file to write"
        )

    def handle(
        self, *args: Any, what: str, week: date | None, through: date | None, **options: Any
    ) -> None:
        from scoring.core.spreadsheets import FORMATS, write_table
        from scoring.selectors.exports import read_export

        out: Path | None = options["out"]
        format = out.suffix.lower().lstrip(".") if out else "csv"
        if format not in FORMATS:
            raise Refused(f"Cannot tell the format of {out}: end it in .csv, .xlsx or .parquet.")
        if what == "scores":
            self.make_outlooks(week, through)
        frame = read_export(what, week, through)
        if out is None:
            write_table(frame, buffer := io.BytesIO(), format)
            self.stdout.write(buffer.getvalue().decode())
            return
        try:
            with write_whole(out) as file:
                write_table(frame, file, format)
        except OSError as error:
            raise Refused(f"Cannot write {out}: {error.strerror}.") from None
        self.tell(f"Wrote {len(frame):,} rows to {out}.")

    def make_outlooks(self, week: date | None, through: date | None) -> None:
        """Any that the worker has not made yet. The scores themselves are written regardless."""
        from scoring.selectors.exports import pick_runs
        from scoring.selectors.outlook import read_chances

        for run in pick_runs(week, through):
            if read_chances(run) is not None:
                continue
            from monitoring.selectors.outages import read_outages
            from scoring.services.outlook import make_outlook

            try:
                with self.show_progress() as progress:
                    make_outlook(run, read_outages(), progress)
            except Refused as refusal:
                self.tell(f"The week of {run.week} has no weekly chances. {refusal}")
