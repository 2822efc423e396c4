import argparse
import re
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from accounts.core.reading.mapping import Filter, Mapping
from accounts.management.base import CallsheetCommand, parse_pair
from accounts.services.imports import import_paths


class Command(CallsheetCommand):
    help = "Import CSV, TSV, xlsx, Parquet or JSON Lines files, archives of them, or folders."

    def add_arguments(self, parser: CommandParser) -> None:
        def add_list(flag: str, kind: Any, metavar: str, text: str) -> None:
            parser.add_argument(flag, action="append", type=kind, metavar=metavar, help=text)

        add = parser.add_argument
        add("paths", nargs="*", type=Path, metavar="PATH")
        add("--table", default="", help="the table, if the file's name or columns do not say")
        add_list("--map", parse_pair, "OURS=THEIRS", "read our column from theirs; OURS= omits it")
        add_list("--set", parse_pair, "OURS=VALUE", "give every row this value")
        add_list("--translate", parse_translation, "OURS:THEIRS=VALUE", "replace one value")
        add_list("--scale", parse_scale, "OURS=FACTOR", "multiply a column, as in amount=0.01")
        add_list("--where", parse_filter, "THEIRS=A,B", "keep only these rows; != drops them")
        add("--preset", default="", help="another system's layout, or none; usually recognised")
        add("--sheet", default="", help="the one sheet of a workbook to read")
        add("--forget", action="store_true", help="ignore the mapping remembered for such files")
        add("--skip-bad-rows", action="store_true", help="take the other rows; save the rejects")
        add("--dry-run", action="store_true", help="check and report, but change nothing")

    def handle(self, *args: Any, paths: list[Path], **options: Any) -> None:
        with self.show_progress() as progress:
            done = import_paths(
                paths,
                build_mapping(options),
                sheet=options["sheet"],
                remember=not options["forget"],
                skip_bad_rows=options["skip_bad_rows"],
                dry_run=options["dry_run"],
                progress=progress,
            )
        for one in done:
            self.stdout.write(f"{one.name}: {one.batch.rows:,} rows of {one.batch.table}")


def build_mapping(options: dict[str, Any]) -> Mapping:
    columns: dict[str, tuple[str, ...]] = {}
    for ours, theirs in options["map"] or ():
        columns[ours.lower()] = (*columns.get(ours.lower(), ()), *filter(None, [theirs]))
    translate: dict[str, dict[str, str]] = {}
    for ours, theirs, value in options["translate"] or ():
        translate.setdefault(ours.lower(), {})[theirs] = value
    return Mapping(
        table=options["table"].strip().lower(),
        preset=options["preset"],
        columns=columns,
        constants={ours.lower(): value for ours, value in options["set"] or ()},
        translate=translate,
        scale=dict(options["scale"] or ()),
        filters=tuple(options["where"] or ()),
    )


def parse_translation(text: str) -> tuple[str, str, str]:
    ours, colon, change = text.partition(":")
    theirs, equals, value = change.rpartition("=")
    if not (colon and equals):
        raise argparse.ArgumentTypeError(f"{text!r} should look like status:Lost=cancelled")
    return ours.strip(), theirs, value.strip()


def parse_scale(text: str) -> tuple[str, float]:
    ours, factor = parse_pair(text)
    if not re.fullmatch(r"-?\d*\.?\d+", factor) or not float(factor):
        raise argparse.ArgumentTypeError(f"{text!r} should look like amount=0.01")
    return ours.lower(), float(factor)


def parse_filter(text: str) -> Filter:
    header, values = parse_pair(text)
    keep = not header.endswith("!")
    return Filter(
        header=header.removesuffix("!").strip(), values=tuple(values.split(",")), keep=keep
    )
