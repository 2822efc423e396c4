"""Opening each format as a source."""

import codecs
import csv
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any
from uuid import uuid4

from accounts.core.errors import Refused
from accounts.core.reading import layout, limits, sources
from accounts.core.reading.files import DataFile, find_encoding, list_files, refuse_encoding
from accounts.core.reading.json_lines import open_json_lines
from accounts.core.reading.layout import Row
from accounts.core.reading.sources import Source
from accounts.core.reading.workbooks import open_workbook

LARGE_BYTES = 1 << 20
"""From this size on, a plain rectangle of UTF-8 is left to DuckDB's much faster reader."""
_SEPARATORS = ",;\t|"


def open_path(
    path: Path, scratch: Path, encoding: str = "", expected: Collection[str] = ()
) -> Iterator[Source]:
    """Every table in a file, workbook, archive or folder. They last as long as `scratch`."""
    for file in list_files(path, scratch):
        if file.form == "parquet":
            yield sources.open_parquet(file.name, file.path)
        elif file.form == "workbook":
            yield from open_workbook(file, scratch, expected)
        else:
            yield _open_text(file, find_encoding(file, encoding), scratch, expected)


def _read_lines(file: DataFile, encoding: str) -> Iterator[str]:
    try:
        with file.path.open(encoding=encoding, newline="") as text:
            line = text.readline(limits.MAX_LINE_BYTES).lstrip("\ufeff")
            while line:
                if len(line) >= limits.MAX_LINE_BYTES - 1:
                    limit = limits.MAX_LINE_BYTES >> 20
                    raise Refused(f"{file.name} has a line over the limit of {limit} MB.")
                yield line.replace("\0", "")
                line = text.readline(limits.MAX_LINE_BYTES)
    except UnicodeError:
        raise refuse_encoding(file.name) from None


def _open_text(file: DataFile, encoding: str, scratch: Path, expected: Collection[str]) -> Source:
    csv.field_size_limit(limits.MAX_CELL_CHARACTERS)
    lines = list(islice(_read_lines(file, encoding), layout.HEAD_ROWS))
    opening = "".join(lines).lstrip()[:200]
    if re.match(r'\{\s*"', opening):
        return open_json_lines(file.name, _spell_utf8(file, encoding, scratch), scratch)
    if re.match(r"\[\s*\{|%PDF|<(\?xml|!doctype|html)|.*[\x01-\x08]", opening, re.I):
        raise Refused(f"{file.name} is not CSV, TSV, xlsx, Parquet or JSON Lines. Save it as one.")
    separator = max(_SEPARATORS, key=lambda mark: _rate_separator(lines, mark, expected))

    def read_carefully() -> Source:
        rows = _split(file, encoding, separator)
        is_unended = not _read_tail(file).rstrip("\0").endswith(("\n", "\r"))
        return sources.open_rows(file.name, rows, scratch, expected, is_unended=is_unended)

    if encoding != "utf_8" or file.path.stat().st_size < LARGE_BYTES:
        return read_carefully()
    head = list(islice(_split(file, encoding, separator), layout.HEAD_ROWS))
    if not (head and layout.count_filled(head[0][1])) or layout.find_header(head, expected):
        return read_carefully()
    headers = sources.tidy_headers(head[0][1])
    if _has_footer(file, separator, len(headers)) or any(f'{separator} "' in x for x in lines):
        return read_carefully()
    options: dict[str, Any] = {
        "columns": {f"c{place}": "VARCHAR" for place in range(len(headers))},
        **{"sep": separator, "quotechar": '"', "escapechar": '"', "header": True},
        **{"auto_detect": False, "strict_mode": True, "hive_partitioning": False},
        **{"compression": "none", "max_line_size": limits.MAX_CELL_CHARACTERS},
    }
    pattern = sources.escape_glob(file.path)
    return Source(
        file.name,
        headers,
        lambda db: db.read_csv(pattern, **options),
        first_row=2,
        careful=read_carefully,
    )


def _rate_separator(lines: list[str], mark: str, expected: Collection[str]) -> tuple[int, int]:
    """Known headers that it uncovers; failing that, how many lines it cuts alike."""
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows.extend(csv.reader(lines, delimiter=mark, skipinitialspace=True))
    rows = [row[: limits.MAX_COLUMNS] for row in rows if len(row) > 1]
    widths = [len(row) for row in rows]
    known = max((layout.rate_header(row, expected) for row in rows), default=0)
    return known, max(map(widths.count, widths), default=0)


def _read_tail(file: DataFile) -> str:
    with file.path.open("rb") as data:
        data.seek(max(0, file.path.stat().st_size - (1 << 16)))
        return data.read().decode(errors="replace")


def _has_footer(file: DataFile, separator: str, width: int) -> bool:
    lines = _read_tail(file).splitlines()[-layout.FOOT_ROWS :]
    tail = [line.replace('"', "").split(separator) for line in lines]
    return layout.find_footer(tail, width) < len(tail)


def _split(file: DataFile, encoding: str, separator: str) -> Iterator[Row]:
    # Only strict reading notices a quote that is never closed, but it minds a space after one.
    padded = re.compile(
        rf'(?<=[^"\s{separator}]") +(?=[{separator}\r\n])(?=(?:[^"]*"[^"]*")*[^"]*$)'
    )
    lines = (
        padded.sub("", line)
        if '" ' in line and len(line) < 10_000 and not line.count('"') % 2
        else line
        for line in _read_lines(file, encoding)
    )
    number = 0
    try:
        rows = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
        for number, cells in enumerate(rows, 1):
            yield number, cells
    except csv.Error as error:
        cause = (
            f"a cell is over the limit of {limits.MAX_CELL_CHARACTERS:,} characters"
            if "field limit" in str(error)
            else 'a quotation mark is not closed, or one inside a value is not doubled ("")'
        )
        raise Refused(f"{file.name}, row {number + 1}: {cause}. Correct that row.") from None


def _spell_utf8(file: DataFile, encoding: str, scratch: Path) -> Path:
    """The file, or a copy of it, as UTF-8 with no byte-order mark."""
    with file.path.open("rb") as data:
        if encoding == "utf_8" and data.read(3) != codecs.BOM_UTF8:
            return file.path
    copy = scratch / uuid4().hex
    with copy.open("w", encoding="utf-8", newline="") as out:
        out.writelines(_read_lines(file, encoding))
    return copy
