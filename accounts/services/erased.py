"""Keeping erased customers out of the store."""

import hashlib
import secrets
import shutil
from collections.abc import Collection, Sequence

from accounts.core.coverage import list_matches
from accounts.core.reading.sources import Connection
from accounts.core.settings import Settings
from accounts.core.store import Store
from accounts.core.storing.batch import KEYS, REJECTS, ROWS, Batch
from accounts.core.storing.erase import erase_keys
from accounts.core.storing.matching import CACHE
from accounts.core.storing.report import Imported
from accounts.models.erased import ErasedKey


def bar_keys(keys: Collection[str]) -> None:
    salt = _read_salt() or secrets.token_hex(16)
    rows = [ErasedKey(digest=_hash(salt, key), salt=salt) for key in keys]
    ErasedKey.objects.bulk_create(rows, ignore_conflicts=True)


def is_barred(key: str) -> bool:
    return ErasedKey.objects.filter(digest=_hash(_read_salt(), key)).exists()


def list_keys(db: Connection, store: Store, batches: Sequence[Batch]) -> str:
    """Fill a table with every key that the batches hold, and give its name."""
    db.execute("CREATE OR REPLACE TEMP TABLE held_keys (key VARCHAR)")
    for batch in batches:
        files = {"rates": {}, "aliases": {ROWS: "alias, account_id", REJECTS: "account_id"}}.get(
            batch.table, {KEYS: "account_id", REJECTS: "account_id"}
        )
        if batch.table == "accounts":
            files[ROWS] = "parent_id"
        for file, columns in files.items():
            if (batch.locate(store.root) / file).exists():
                db.execute(
                    f"INSERT INTO held_keys SELECT DISTINCT unnest([{columns}]) "
                    "FROM read_parquet(?, hive_partitioning = false)",
                    [batch.spell_path(store.root, file)],
                )
    return "held_keys"


def find_barred(db: Connection, store: Store, batches: Sequence[Batch]) -> set[str]:
    """The keys in these batches that belong to erased customers."""
    if not (digests := list(ErasedKey.objects.values_list("digest", flat=True))):
        return set()
    found = db.execute(
        f"SELECT DISTINCT key FROM {list_keys(db, store, batches)} "
        "WHERE sha256(? || key) IN (SELECT unnest(?))",
        [_read_salt(), digests],
    )
    return {key for (key,) in found.fetchall()}


def drop_erased(
    db: Connection, store: Store, settings: Settings, done: list[Imported]
) -> tuple[Store, list[Imported]]:
    """Erase from new imports, the last in `store`, the rows of erased customers under any key."""
    if not (keys := find_barred(db, store, [one.batch for one in done])):
        return store, done
    keys |= {key for key, account_id, _ in list_matches(store, settings) if account_id in keys}
    shutil.rmtree(store.root / CACHE, ignore_errors=True)
    batches = [erase_keys(db, store.root, one.batch, keys) for one in done]
    done = [one.model_copy(update={"batch": b}) for one, b in zip(done, batches, strict=True)]
    return Store(store.root, (*store.batches[: -len(done)], *batches)), done


def _read_salt() -> str:
    return ErasedKey.objects.values_list("salt", flat=True).first() or ""


def _hash(salt: str, key: str) -> str:
    return hashlib.sha256((salt + key).encode(errors="replace")).hexdigest()
