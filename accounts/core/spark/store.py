"""A store some of whose tables are on a Spark cluster."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field

from accounts.core.errors import Refused
from accounts.core.store import Store
from accounts.core.tables import DECIDING

REMOTE_TABLES = (
    *("subscription_changes", "subscriptions", "orders"),
    *("usage", "tickets", "payments", "notes"),
)


@dataclass(frozen=True)
class SparkStore(Store):
    """`remote` gives a table's Parquet path or catalogue name. Its imports are then unused."""

    url: str = ""
    remote: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if unknown := [table for table in self.remote if table not in REMOTE_TABLES]:
            raise Refused(
                f"CALLSHEET_SPARK_TABLES names {unknown[0]}. The tables that can stay on Spark are "
                f"{', '.join(REMOTE_TABLES)}; import any other."
            )

    @property
    def tables(self) -> frozenset[str]:
        return super().tables | frozenset(self.remote)

    @property
    def deciding_table(self) -> str:
        return next((table for table in DECIDING if table in self.tables), "")

    @property
    def fingerprint(self) -> str:
        places = sorted(self.remote.items())
        return hashlib.sha256(f"{super().fingerprint}{places}".encode()).hexdigest()
