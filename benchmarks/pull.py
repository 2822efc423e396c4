"""Pulling a warehouse table, beside reading it with pandas and writing Parquet.

    CALLSHEET_SOURCE_BENCH=postgresql://... python -m benchmarks.pull [ROWS]

It makes and drops the table `callsheet_bench` in that PostgreSQL database.
"""

import os
import sys
import tempfile

import sqlalchemy as sa

from benchmarks.shell import measure

FILL = """
INSERT INTO callsheet_bench
SELECT n, 'A' || mod(n, 5000), 'u' || mod(n, 40000), 'event_' || mod(n, 20),
    TIMESTAMP '2025-01-01' + n * INTERVAL '52 weeks' / :rows
FROM generate_series(:first, :last) AS n
"""
QUERY = "SELECT * FROM callsheet_bench"
PANDAS = f"import pandas, os, sys; pandas.read_sql({QUERY!r}, os.environ['CALLSHEET_SOURCE_BENCH'])"


def show(label: str, home: str, *arguments: str) -> None:
    print(f"{label:<28}{measure(sys.executable, *arguments, CALLSHEET_HOME=home)}", flush=True)


def main(rows: int) -> None:
    engine = sa.create_engine(os.environ["CALLSHEET_SOURCE_BENCH"], isolation_level="AUTOCOMMIT")
    with engine.connect() as db, tempfile.TemporaryDirectory() as home:
        columns = (
            "event_id bigint, account_id text, user_id text, event text, occurred_at timestamp"
        )
        db.execute(sa.text(f"CREATE TABLE callsheet_bench ({columns})"))
        try:
            db.execute(sa.text(FILL), {"rows": rows, "first": 1, "last": rows})
            show("Start-up, new home", home, "manage.py", "sources")
            show("pandas.read_sql", home, "-c", f"{PANDAS}.to_parquet(sys.argv[1])", f"{home}/p")
            add = "sources add events --connection bench --table usage --cursor-column occurred_at"
            show("First pull", home, "manage.py", *add.split(), "--query", QUERY)
            db.execute(sa.text(FILL), {"rows": rows, "first": rows + 1, "last": rows + rows // 52})
            show("Pull of one more week", home, "manage.py", "sources", "pull")
        finally:
            db.execute(sa.text("DROP TABLE callsheet_bench"))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 2_000_000)
