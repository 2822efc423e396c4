"""How often the gate holds and names a stopped feed, and how often it holds a healthy week.

    python -m benchmarks.gate [SEEDS]

The feed checks run straight on the simulator's tables, so nothing is imported or trained.
"""

import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from datetime import date, timedelta
from itertools import chain

import duckdb
import pandas as pd

from accounts.core.calendar import WEEK, list_mondays
from accounts.core.engine import Engine
from accounts.core.simulation import Company, Fault, damage
from accounts.core.simulation.faults import SOURCES
from accounts.core.simulation.people import REGIONS
from monitoring.core.feeds.check import FeedReport, check_table
from monitoring.core.feeds.counts import MOMENTS, Counter
from monitoring.core.feeds.holidays import is_holiday
from monitoring.core.result import Finding

SIZES = (300, 1200, 4000)
HISTORY, JUDGED = 12, 6
TABLES = ("subscription_changes", "usage", "tickets", "payments")
BIG_ENOUGH = 20
"""A slice is big enough to tell when the fault lost this many active account-days."""


def check(counter: Counter, tables: tuple[str, ...]) -> list[Finding]:
    report = FeedReport()
    for table in tables:
        check_table(counter.read(table, counter.week), counter.week, (), report)
    return report.findings


def describe_week(week: date, findings: list[Finding]) -> dict[str, bool]:
    for finding in findings:
        if finding.holds:
            print(f"  held {week}: {finding.message}", flush=True)
    return {
        "held": any(finding.holds for finding in findings),
        "warned": bool(findings),
        "holiday": any(is_holiday(week - timedelta(day)) for day in range(1, 8)),
    }


def try_company(size: int, seed: int, engine: Engine) -> Iterator[dict[str, object]]:
    """The seeds' last Mondays are spread over a year; the first two are in the Christmas lull."""
    end = date(2026, 12, 28) + (seed if seed < 2 else round(2.6 * seed)) * WEEK
    tables = Company(size, seed, end - (HISTORY + JUDGED) * WEEK).advance(HISTORY + JUDGED)
    tables["usage"] = tables["usage"][["account_id", "source", "occurred_at"]].assign(count=1)
    for name in ("accounts", *TABLES):
        engine.put(name, tables[name])
    changes = tables["subscription_changes"].sort_values("changed_at")
    for week in list_mondays(end - (JUDGED - 1) * WEEK, end):
        known = changes[changes["changed_at"] < pd.Timestamp(week)]
        latest = known.drop_duplicates("account_id", keep="last")
        counter = Counter(
            engine, TABLES[0], latest["account_id"][latest["status"] == "active"], week
        )
        yield {"size": size, "fault": "none", **describe_week(week, check(counter, TABLES))}
    faults = [("usage", Fault("source_stops", end, SOURCES[seed % len(SOURCES)]))]
    faults += [("tickets", Fault("tickets_stop", end, region)) for region in REGIONS]
    for table, fault in faults:
        broken = damage(tables, fault)[table]
        lost = tables[table][~tables[table].index.isin(broken.index)]
        days = lost.groupby(["account_id", lost[MOMENTS[table]].dt.date]).ngroups
        engine.put(table, broken)
        named = [one.slice for one in check(counter, (table,)) if one.holds] == [fault.slice]
        if days >= BIG_ENOUGH and not named:
            print(f"  missed {fault} of {size} accounts, which lost {days}", flush=True)
        yield {"size": size, "fault": fault.name, "big_enough": days >= BIG_ENOUGH, "named": named}


def try_seed(seed: int) -> list[dict[str, object]]:
    engine = Engine(duckdb.connect(config={"threads": 1}))
    trials = [one for size in SIZES for one in try_company(size, seed, engine)]
    print(f"  seed {seed} done", flush=True)
    return trials


def measure(seeds: int) -> None:
    with ProcessPoolExecutor(2) as pool:
        trials = list(chain.from_iterable(pool.map(try_seed, range(seeds))))
    found = pd.DataFrame(trials)
    healthy, broken = found[found["fault"] == "none"], found[found["fault"] != "none"]
    for key in ("size", "holiday"):
        print(
            healthy.groupby(key).agg(
                weeks=("held", "size"), held=("held", "sum"), warned=("warned", "sum")
            )
        )
    print(
        broken.groupby(["big_enough", "fault", "size"]).agg(
            runs=("named", "size"), held_and_named=("named", "sum")
        )
    )


if __name__ == "__main__":
    measure(int(sys.argv[1]) if sys.argv[1:] else 20)
