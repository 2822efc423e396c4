"""Erasing from whatever has been derived from the imports: any Parquet file with `account_id`."""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from django.apps import apps

from accounts.core.files import write_whole
from accounts.core.storing.write import hash_file


def erase_derived(home: Path, keys: Collection[str], skipped: Collection[Path]) -> None:
    """Rewrite, without the keys' rows, each such file that is not in a `skipped` folder."""
    wanted = pa.array(list(keys), pa.string())
    for path in list(_walk(home)):
        if path.parent not in skipped and _holds(path, wanted):
            _rewrite(path, wanted)


def remove_leftovers(home: Path, scratch: Path) -> None:
    """Remove the working files and half-written drafts that a crash may have left."""
    for path in list(_walk(home)):
        if path.is_relative_to(scratch) or path.suffix == ".part":
            path.unlink(missing_ok=True)


def _walk(home: Path) -> Iterator[Path]:
    for folder, inner, names in os.walk(home):
        # A folder with a key of its own, as the demo's has, is another home.
        inner[:] = [name for name in inner if not Path(folder, name, "secret_key").exists()]
        yield from (Path(folder, name) for name in names)


def _holds(path: Path, keys: pa.Array) -> bool:
    # Closing any handle on the SQLite file would drop this process's locks on it.
    if path.suffix != ".parquet":
        return False
    with suppress(FileNotFoundError), pq.ParquetFile(path) as file:
        if "account_id" in file.schema_arrow.names:
            batches = file.iter_batches(columns=["account_id"])
            return any(pc.any(_is_in(batch, keys)).as_py() for batch in batches)
    return False


def _rewrite(path: Path, keys: pa.Array) -> None:
    """A file that is named by its hash takes its new one, and the rows that name it follow."""
    is_named_by_hash = bool(re.fullmatch("[0-9a-f]{64}", path.stem)) and path.stem == hash_file(
        path
    )
    target = path.with_name("erasing.part") if is_named_by_hash else path
    with (
        write_whole(target) as out,
        pq.ParquetFile(path) as file,
        pq.ParquetWriter(out, file.schema_arrow) as writer,
    ):
        for group in range(file.num_row_groups):
            rows = file.read_row_group(group)
            rows = rows.filter(pc.invert(_is_in(rows, keys)))
            writer.write_table(pa.table(_renew_columns(rows), schema=rows.schema))
    if is_named_by_hash:
        digest = hash_file(target)
        target.replace(path.with_stem(digest))
        for model in apps.get_models():
            if any(field.name == "sha256" for field in model._meta.fields):
                model._default_manager.filter(sha256=path.stem).update(sha256=digest)
        path.unlink()


def _renew_columns(rows: pa.Table) -> list[pa.ChunkedArray]:
    """The columns, each with a fresh dictionary: an old one would still list what was removed."""
    return [
        column.cast(column.type.value_type).dictionary_encode().cast(column.type)
        if pa.types.is_dictionary(column.type)
        else column
        for column in rows.columns
    ]


def _is_in(rows: pa.Table | pa.RecordBatch, keys: pa.Array) -> pa.Array:
    return pc.is_in(rows["account_id"].cast(pa.string()), value_set=keys)
