"""What the command and the pages show of files and imports."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow.parquet as pq

from accounts.core.errors import Refused
from accounts.core.reading.formats import open_path
from accounts.core.reading.mapping import Mapping, Remembered
from accounts.core.reading.names import fold_name
from accounts.core.reading.sources import Source
from accounts.core.storing.batch import REJECTS
from accounts.core.storing.report import Imported
from accounts.models.imports import Import
from accounts.selectors.settings import read_settings
from accounts.selectors.store import locate_store


def read_memory() -> list[Remembered]:
    """The mappings that people gave for the imports in force, newest first."""
    imports = Import.objects.filter(undone_at=None, given__isnull=False).order_by("-id")
    return [Remembered(headers=h, mapping=m) for h, m in imports.values_list("headers", "given")]


def open_sources(
    paths: Sequence[Path], scratch: Path, given: Mapping | None = None
) -> list[Source]:
    """The tables in these files, archives and folders. They can be read while `scratch` lasts."""
    mappings = [given or Mapping(), *(earlier.mapping for earlier in read_memory())]
    expected = {fold_name(header) for known in mappings for header in known.list_headers()}
    encoding = read_settings().encoding
    return [found for path in paths for found in open_path(path, scratch, encoding, expected)]


def describe_import(listed: Import) -> Imported:
    batch = {**listed.batch, "id": listed.pk}
    return Imported(name=listed.name, mapping=listed.mapping, batch=batch, tally=listed.tally)


def read_rejects(import_id: int) -> Iterator[list[str]]:
    """A header, then each skipped bad row with what was wrong. Only the columns used are kept."""
    listed = Import.objects.filter(id=import_id).first()
    if not listed or not (imported := describe_import(listed)).tally.rejected:
        raise Refused(
            f"No import {import_id} skipped bad rows. See: callsheet import_data --history"
        )
    yield [*imported.tally.reject_headers, "problem"]
    for part in pq.ParquetFile(imported.batch.locate(locate_store()) / REJECTS).iter_batches():
        for row in part.to_pylist():
            yield [*(cell or "" for cell in row["cells"]), row["problem"]]
