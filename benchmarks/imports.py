"""Importing a large usage file, against DuckDB's bare copy of it to Parquet.

    python -m benchmarks.imports [--rows 50000000] [--event-ids] [--timezone Europe/London]

Each step is a whole process, start-up included. The events are made up: a year of them, in time
order, for 20,000 accounts. Two further weeks are then added, the second overlapping by a day.
"""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from benchmarks.shell import Callsheet, measure

BARE_COPY = "import duckdb, sys; duckdb.read_csv(sys.argv[1]).write_parquet(sys.argv[2])"
ACCOUNTS, DAYS = 20_000, 364


def write_usage(path: Path, days: range, rows_a_day: int, event_ids: bool) -> None:
    event_id = "md5(n::VARCHAR) AS event_id," if event_ids else ""
    duckdb.execute(
        f"""COPY (
            SELECT 'acct_' || hash(n) % {ACCOUNTS} AS account_id,
                TIMESTAMP '2025-01-06' + to_seconds(n * 86400 // {rows_a_day}) AS occurred_at,
                {event_id} 'user_' || hash(n) % {ACCOUNTS * 10} AS user_id,
                'event_' || hash(n, 1) % 30 AS event,
                ['web', 'ios', 'android'][1 + (hash(n, 2) % 3)::INT] AS source,
                1 + hash(n, 3) % 5 AS count
            FROM range({days.start * rows_a_day}, {days.stop * rows_a_day}) AS numbers(n)
        ) TO ? (HEADER)""",
        [str(path)],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=50_000_000)
    parser.add_argument("--event-ids", action="store_true", help="give each event an id to check")
    parser.add_argument("--timezone", default="UTC")
    options = parser.parse_args()
    rows_a_day = -(-options.rows // DAYS)
    with TemporaryDirectory() as name:
        folder = Path(name)
        year, week, overlap = (folder / f"usage_{part}.csv" for part in ("year", "week", "overlap"))
        write_usage(year, range(DAYS), rows_a_day, options.event_ids)
        write_usage(week, range(DAYS, DAYS + 7), rows_a_day, options.event_ids)
        write_usage(overlap, range(DAYS + 6, DAYS + 14), rows_a_day, options.event_ids)
        subscriptions = folder / "subscriptions.csv"
        lines = (f"acct_{n},2024-01-01,100\n" for n in range(ACCOUNTS))
        subscriptions.write_text("account_id,started_at,mrr\n" + "".join(lines))
        full, fresh = Callsheet(folder / "full"), Callsheet(folder / "fresh")
        for home in (full, fresh):
            home.measure("configure", f"timezone={options.timezone}")
            home.measure("import_data", subscriptions)
        bare = measure(sys.executable, "-c", BARE_COPY, year, folder / "bare.parquet")
        costs = {
            "DuckDB's bare copy of the year": bare,
            "Import of the year": (whole := full.measure("import_data", year)),
            "A week, into an empty home": fresh.measure("import_data", week),
            "A week, after the year": full.measure("import_data", week),
            "A week that overlaps by a day": full.measure("import_data", overlap),
        }
        print(f"{rows_a_day * DAYS:,} rows, {year.stat().st_size / 1e9:.2f} GB")
    for step, cost in costs.items():
        print(f"{step:32}{cost}")
    print(
        f"Import to bare copy: {whole.seconds / bare.seconds:.2f} times the time, "
        f"{whole.cpu_seconds / bare.cpu_seconds:.2f} times the CPU time"
    )


if __name__ == "__main__":
    main()
