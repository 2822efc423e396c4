"""What was known, and scored, on a run's Monday."""

from pathlib import Path
from typing import TYPE_CHECKING

from django.conf import settings

from accounts.core.errors import Refused
from scoring.models.runs import Run

if TYPE_CHECKING:
    import pandas as pd

SCORE_COLUMNS = ["week", "account_id", "value", "renews_on", "score", "risk"]
"""A snapshot's other columns are its features, and the facts that their sentences quote."""


def locate_snapshot(sha256: str) -> Path:
    return settings.HOME / "snapshots" / f"{sha256}.parquet"


def read_snapshot(
    run: Run, account_id: str | None = None, columns: list[str] | None = None, share: float = 1
) -> "pd.DataFrame":
    """A row for every scored account, for one, or for the panel's sample at `share`."""
    import pandas as pd  # Late, so that a web process loads it only when it must.

    path = locate_snapshot(run.snapshot.sha256)
    only = None if account_id is None else [("account_id", "==", account_id)]
    try:
        if share < 1:
            return _read_sample(path, columns, share)
        return pd.read_parquet(path, columns=columns, filters=only)
    except (OSError, ValueError):
        raise Refused(
            f"The stored scores for the week of {run.week} are missing or damaged. "
            f"Restore {path} from a backup."
        ) from None


def _read_sample(path: Path, columns: list[str] | None, share: float) -> "pd.DataFrame":
    import pyarrow as pa
    import pyarrow.parquet as pq

    from scoring.core.panel.sampling import is_sampled

    batches = pq.ParquetFile(path).iter_batches(columns=columns)
    kept = [batch.filter(is_sampled(batch["account_id"].to_pandas(), share)) for batch in batches]
    return pa.Table.from_batches(kept).to_pandas()
