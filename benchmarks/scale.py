"""Very large businesses, from raw files to a released list.

    python -m benchmarks.scale subscribers [SHARE]...   # shares of KKBox's size; default 0.1 1
    python -m benchmarks.scale shop [CUSTOMERS]         # monthly customers; default 700,000

KKBox has 6.8 million accounts and 392 million rows of daily usage. The simulator would take too
long over that many, so these rows come from a formula: they time the work and test no ranking.
"""

import sys
from datetime import date
from pathlib import Path

import duckdb

from accounts.core.calendar import WEEK, find_monday
from benchmarks.shell import Callsheet, open_callsheet

ACCOUNTS, USAGE_ROWS, DAYS = 6_800_000, 392_000_000, 224
SUBSCRIBERS = """
    CREATE MACRO name(n) AS 'user_' || n;
    CREATE MACRO first_day(n) AS {days} - 1 - (hash(n, 3) % 1500)::INT;
    -- Up to one in eight leaves, on some day of the history.
    CREATE MACRO last_day(n) AS CASE WHEN hash(n, 1) % 8 = 0 AND hash(n, 2) % {days} > first_day(n)
        THEN (hash(n, 2) % {days})::INT END;
    COPY (
        SELECT
            name(n) AS account_id, 's' || n AS subscription_id,
            DATE '{start}' + first_day(n) AS started_at,
            DATE '{start}' + last_day(n) AS ended_at, 99 + 50 * (n % 3) AS mrr, 1 AS interval_months
        FROM range({accounts}) AS numbers(n)
    ) TO '{folder}/subscriptions.parquet';
    COPY (
        SELECT
            name(n) AS account_id, DATE '{start}' + day AS occurred_at,
            1 + hash(row) % CASE WHEN last_day(n) - day < 40 THEN 15 ELSE 40 END AS count
        FROM (
            SELECT row, (row * {days} // {rows})::INT AS day, row * 2654435761 % {accounts} AS n
            FROM range({rows}) AS numbers(row)
        )
    ) TO '{folder}/usage.parquet'"""


def time_first_list(callsheet: Callsheet, files: Path, week: date) -> float:
    seconds = 0.0
    for step in (("import_data", files), ("train", "--as-of", week), ("run_week", "--as-of", week)):
        cost = callsheet.measure(*step)
        print(f"  {step[0]:14}{cost}", flush=True)
        seconds += cost.seconds
    [snapshot] = (callsheet.home / "snapshots").glob("*.parquet")
    [(scored,)] = duckdb.read_parquet(str(snapshot)).count("risk").fetchall()
    print(f"  {scored:,} accounts scored")
    return seconds


def time_subscribers(share: float, monday: date) -> float:
    accounts, rows = round(ACCOUNTS * share), round(USAGE_ROWS * share)
    print(f"{accounts:,} accounts and {rows:,} usage rows")
    with open_callsheet() as callsheet:
        (folder := callsheet.home / "files").mkdir()
        start = monday - DAYS // 7 * WEEK
        with duckdb.connect(config={"memory_limit": "2GB"}) as connection:
            sizes = {"accounts": accounts, "rows": rows, "days": DAYS}
            connection.execute(SUBSCRIBERS.format(folder=folder, start=start, **sizes))
        return time_first_list(callsheet, folder, monday)


def time_shop(customers: int, monday: date) -> None:
    print(f"A simulated shop with {customers:,} monthly customers")
    with open_callsheet() as callsheet:
        folder = callsheet.home / "files"
        size = ("--accounts", customers, "--weeks", 34)
        callsheet.run("simulate", folder, "--kind", "orders", "--format", "parquet", *size)
        time_first_list(callsheet, folder, monday)


def main(kind: str = "", *sizes: str) -> None:
    monday = find_monday(date.today())
    if kind == "shop":
        time_shop(int(sizes[0]) if sizes else 700_000, monday)
    elif kind == "subscribers":
        times = [time_subscribers(float(share), monday) for share in sizes or (0.1, 1)]
        print(f"The last took {times[-1] / times[0]:.1f} times as long as the first")
    else:
        sys.exit(__doc__)


if __name__ == "__main__":
    main(*sys.argv[1:])
