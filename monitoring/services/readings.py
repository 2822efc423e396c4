import math
from collections.abc import Iterable
from dataclasses import fields
from typing import Any

from monitoring.core.result import Result
from monitoring.models.readings import Reading

KEY = ["monitor", "week", "slice"]


def record_readings(results: Iterable[Result]) -> None:
    """Store results in place of any with the same monitor, week and slice. NaN becomes null."""
    latest = {(result.monitor, result.week, result.slice): result for result in results}
    Reading.objects.bulk_create(
        [Reading(**_plain(vars(result))) for result in latest.values()],
        update_conflicts=True,
        unique_fields=KEY,
        update_fields=[field.name for field in fields(Result) if field.name not in KEY],
    )


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    return None if isinstance(value, float) and not math.isfinite(value) else value
