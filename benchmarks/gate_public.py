"""How many weeks of real, ordinary data the gate would hold, by its feeds or its missing rates.

    python -m benchmarks.gate_public FOLDER

FOLDER holds online_retail/online_retail.csv.gz and q_software/q_invoice_lines.csv.gz.
"""

import sys
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from accounts.core.calendar import WEEK, list_mondays
from accounts.core.settings import Settings
from accounts.core.store import Store, store_frames
from benchmarks.gate import describe_week
from monitoring.core.drift import check_features
from monitoring.core.feeds.check import check_feeds
from monitoring.core.result import Finding
from monitoring.core.stability import Comparison
from scoring.core.features import describe_feature
from scoring.core.panel import open_panel


def check_weeks(store: Store, weeks: list[date]) -> Iterator[list[Finding]]:
    with open_panel(store, Settings(), weeks[-1], weeks[-1]) as panel:
        rows = panel.read_rows(weeks)
        features = panel.read_features(rows, panel.choose_layout(weeks[0]))
        declared = [describe_feature(name) for name in panel.list_feature_names(features)]
        frames = dict(list(features.assign(account_id=rows["account_id"]).groupby(rows["week"])))
        for week in weeks:
            findings = check_feeds(panel, week, frames[pd.Timestamp(week)]["account_id"]).findings
            days = [pd.Timestamp(week - back * WEEK) for back in (8, 3, 1, 0)]
            compared = [frames[day] for day in days if day in frames]
            if len(compared) > 1:
                findings += check_features(week, Comparison(compared, pd.DataFrame()), declared)[1]
            yield findings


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
        ("Q licences", {"subscriptions": licences}, date(2013, 6, 17), date(2016, 6, 13)),
    ]
    for name, tables, first, last in cases:
        weeks = list_mondays(first, last)
        with TemporaryDirectory() as scratch:
            checked = check_weeks(store_frames(Path(scratch), tables), weeks)
            found = pd.DataFrame(map(describe_week, weeks, checked)).sum()
        print(f"{name}: {len(weeks)} weeks, {found['held']} held, {found['warned']} with a warning")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    measure_public(Path(sys.argv[1]))
