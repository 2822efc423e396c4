"""How often the gate holds and names a stopped feed, and how often it holds a healthy week.

    python -m benchmarks.gate [--seeds 20] [--sizes 300 1500 5000] [--features]
    python -m benchmarks.gate --data FOLDER

Only the checks that can hold a list run, so no model is trained. `--features` adds the missing
rates, which need every week's features. FOLDER holds online_retail/ and q_software/.
"""

import argparse
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from accounts.core.calendar import WEEK, list_mondays
from accounts.core.settings import Settings
from accounts.core.simulation import Company, Fault, damage
from accounts.core.simulation.faults import SOURCES
from accounts.core.simulation.people import REGIONS
from accounts.core.store import Store, store_frames
from monitoring.core.drift import check_features
from monitoring.core.feeds.check import check_feeds
from monitoring.core.feeds.holidays import is_holiday
from monitoring.core.result import Finding
from monitoring.core.stability import Comparison
from scoring.core.features import describe_feature
from scoring.core.panel import open_panel

HISTORY, JUDGED = 13, 8
BIG_ENOUGH = 20
"""A slice is big enough to tell when the fault lost this many active account-days."""


def check_weeks(store: Store, weeks: list[date], features: bool = False) -> Iterator[list[Finding]]:
    with open_panel(store, Settings(), weeks[-1], weeks[-1]) as panel:
        rows = panel.read_rows([weeks[0] - WEEK, *weeks] if features else weeks)
        if features:
            frame = panel.read_features(rows, panel.choose_layout(weeks[0]))
            declared = [describe_feature(name) for name in panel.list_feature_names(frame)]
            frames = dict(list(frame.assign(account_id=rows["account_id"]).groupby(rows["week"])))
            slices = panel.engine.connection.sql("SELECT account_id, region, segment FROM accounts")
            slices = slices.df().set_index("account_id")
        for week in weeks:
            accounts = rows["account_id"][rows["week"] == pd.Timestamp(week)]
            findings = check_feeds(panel, week, accounts).findings
            if features:
                days = [pd.Timestamp(week - back * WEEK) for back in (8, 3, 1, 0)]
                compared = [frames[day] for day in days if day in frames]
                if len(compared) > 1 and days[-1] in frames:
                    findings += check_features(week, Comparison(compared, slices), declared)[1]
            yield findings


def describe_week(week: date, findings: list[Finding]) -> dict[str, bool]:
    for finding in findings:
        if finding.holds:
            print(f"  held {week}: {finding.message}", flush=True)
    return {
        "held": any(finding.holds for finding in findings),
        "warned": bool(findings),
        "holiday": any(is_holiday(week - timedelta(day)) for day in range(1, 8)),
    }


def try_company(size: int, seed: int, features: bool) -> Iterator[dict[str, object]]:
    """The seeds' last Mondays are spread over a year; the first two are in the Christmas lull."""
    end = date(2026, 12, 28) + (seed if seed < 2 else round(2.6 * seed)) * WEEK
    company = Company(size, seed, end - (HISTORY + JUDGED) * WEEK)
    history, last = company.advance(HISTORY + JUDGED - 1), company.advance()
    faults = [Fault("source_stops", end, SOURCES[seed % len(SOURCES)])]
    faults += [Fault("tickets_stop", end, REGIONS[(seed + n) % len(REGIONS)]) for n in (0, 2)]
    with TemporaryDirectory() as folder:
        history.pop("notes"), last.pop("notes")
        before = store_frames(Path(folder), history)
        whole = store_frames(before, last)
        weeks = list_mondays(end - (JUDGED - 1) * WEEK, end)
        for week, findings in zip(weeks, check_weeks(whole, weeks, features), strict=True):
            yield {"size": size, "fault": "none", **describe_week(week, findings)}
        for fault in faults:
            table, moment = ("usage", "occurred_at")
            if fault.name == "tickets_stop":
                table, moment = "tickets", "created_at"
            broken = damage(last, fault, company.list_accounts())[table]
            lost = last[table].drop(broken.index)
            newest = max(batch.id for batch in whole.batches if batch.table == table)
            others = tuple(batch for batch in whole.batches if batch.id != newest)
            store = store_frames(Store(whole.root, others), {table: broken})
            holds = [one for one in next(check_weeks(store, [end])) if one.holds]
            yield {
                "size": size,
                "fault": fault.name,
                "big_enough": lost.groupby(["account_id", lost[moment].dt.date]).ngroups
                >= BIG_ENOUGH,
                "named": [(one.kind, one.slice) for one in holds]
                == [(f"{table}_missing", fault.slice)],
            }


def measure_simulated(seeds: int, sizes: list[int], features: bool) -> None:
    trials = []
    for seed in range(seeds):
        trials += [one for size in sizes for one in try_company(size, seed, features)]
        print(f"  seed {seed} done", flush=True)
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


def measure_public(folder: Path) -> None:
    retail = pd.read_csv(
        folder / "online_retail" / "online_retail.csv.gz", dtype={"CustomerID": str}
    )
    orders = retail.assign(amount=retail["Quantity"] * retail["UnitPrice"]).rename(
        columns={"CustomerID": "account_id", "InvoiceDate": "ordered_at"}
    )[["account_id", "ordered_at", "amount"]]
    lines = pd.read_csv(folder / "q_software" / "q_invoice_lines.csv.gz").query("validInvoice == 1")
    names = {"CustOrgID": "account_id", "ValidFrom": "started_at", "ValidTo": "expires_at"}
    licences = lines[list(names)].rename(columns=names)
    cases = [
        ("Online Retail", {"orders": orders.dropna()}, date(2010, 12, 13), date(2011, 12, 12)),
        ("Q licences", {"subscriptions": licences}, date(2009, 1, 5), date(2016, 6, 13)),
    ]
    for name, tables, first, last in cases:
        weeks = list_mondays(first, last)
        with TemporaryDirectory() as scratch:
            checked = check_weeks(store_frames(Path(scratch), tables), weeks, features=True)
            found = pd.DataFrame(map(describe_week, weeks, checked)).sum()
        print(f"{name}: {len(weeks)} weeks, {found['held']} held, {found['warned']} with a warning")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--sizes", type=int, nargs="+", default=[300, 1500, 5000])
    parser.add_argument("--features", action="store_true")
    parser.add_argument("--data", type=Path)
    options = parser.parse_args()
    if options.data:
        measure_public(options.data)
    else:
        measure_simulated(options.seeds, options.sizes, options.features)
