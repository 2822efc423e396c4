"""The peer: a DuckDB range join over raw Parquet files, then one LightGBM fit.

python -m benchmarks.speed.range_join FOLDER RESULT.json
"""

import json
import sys
import time
from pathlib import Path

import duckdb
import lightgbm

from accounts.core.engine import render_sql

WEEKS = """
    CREATE TABLE weeks AS
    SELECT unnest(range(
        date_trunc('week', min(occurred_at)) + INTERVAL 14 DAY,
        max(occurred_at) - INTERVAL 34 DAY,
        INTERVAL 7 DAY
    )) AS week
    FROM usage"""


def main(folder: Path, result: Path) -> None:
    start = time.perf_counter()
    with duckdb.connect(config={"temp_directory": str(folder.with_name("spill"))}) as connection:
        for table in ("subscription_changes", "usage", "tickets"):
            connection.read_parquet(str(folder / f"{table}.parquet")).create_view(table)
        connection.execute(WEEKS)
        rows = connection.sql(render_sql(Path(__file__).with_suffix(".sql"))).df()
    seconds = time.perf_counter() - start
    features = rows.drop(columns=["account_id", "week", "label"]).astype("float32")
    lightgbm.LGBMClassifier(verbosity=-1).fit(features, rows["label"])
    result.write_text(
        json.dumps({"seconds": seconds, "rows": len(rows), "features": features.shape[1]})
    )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
