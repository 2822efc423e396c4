from collections.abc import Sequence
from pathlib import Path

from django.conf import settings

from accounts.core.errors import Refused
from accounts.core.spark.store import SparkStore
from accounts.core.store import Store
from accounts.core.storing.batch import Batch
from accounts.models.imports import Import


def locate_store() -> Path:
    return settings.HOME / "store"


def read_store(import_ids: Sequence[int] | None = None) -> Store:
    """The imports in force, or exactly the named ones even if they have been undone since."""
    imports = Import.objects.filter(undone_at=None) if import_ids is None else Import.objects.all()
    found = dict(imports.values_list("id", "batch"))
    wanted = sorted(found if import_ids is None else set(import_ids))
    if missing := [number for number in wanted if number not in found]:
        raise Refused(f"There is no import {missing[0]}. See: callsheet import_data --history")
    batches = tuple(Batch(**found[number], id=number) for number in wanted)
    if settings.SPARK_URL:
        return SparkStore(locate_store(), batches, settings.SPARK_URL, settings.SPARK_TABLES)
    return Store(locate_store(), batches)
