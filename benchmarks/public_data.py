"""Ranking quality on public data, through the command line.

    python -m benchmarks.public_data FOLDER

FOLDER holds online_retail/online_retail.csv.gz and telco/Telco-Customer-Churn.csv.gz.
"""

import json
import sys
from datetime import date, timedelta
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from accounts.core.calendar import list_mondays
from benchmarks.baselines import fit_bg_nbd, fit_boosting, fit_logistic, spell_interval
from benchmarks.shell import Callsheet, open_callsheet
from scoring.core.validation.metrics import share_top
from scoring.core.validation.splits import assign_folds

RETAIL_WEEKS = list_mondays(date(2011, 8, 22), date(2011, 11, 7))
FIRST_RETAIL_WEEK = date(2011, 1, 31)
RFM = [
    *("days_since_order", "customer_days", "spend_30d", "spend_90d"),
    *(f"order_days_{days}d" for days in (30, 60, 90, 365)),
]
LEARNERS = {"Logistic regression": fit_logistic, "LightGBM": fit_boosting}


def score_weeks(callsheet: Callsheet, weeks: list[date]) -> tuple[str, pd.DataFrame]:
    """Train once before the first of `weeks`, run them all, and join scores to labels."""
    chosen = json.loads(callsheet.run("train", "--as-of", weeks[0], "--json"))["chosen"]
    for week in weeks:
        callsheet.run("run_week", "--as-of", week)
    span = ("--week", weeks[0], "--through", weeks[-1])
    scored = callsheet.export("scores", *span).merge(callsheet.export("labels", *span))
    return chosen, scored


def compare(title: str, rows: pd.DataFrame, baselines: dict[str, np.ndarray]) -> None:
    """Pooled ROC AUC, and Callsheet's lead over each baseline, with 95% intervals."""
    print(title)
    ours, accounts = rows["risk"].to_numpy(), rows["account_id"]

    def measure(scores: np.ndarray, weights: np.ndarray) -> float:
        return float(roc_auc_score(rows["label"], scores, sample_weight=weights))

    def measure_lead(scores: np.ndarray, weights: np.ndarray) -> float:
        return measure(ours, weights) - measure(scores, weights)

    for name, scores in ({"Callsheet": ours} | baselines).items():
        top = np.average(rows["label"], weights=share_top(rows["week"], scores, 100))
        line = f"  {name}: top 100 {top:.3f}, ROC AUC "
        line += spell_interval(partial(measure, scores), accounts)
        if scores is not ours:
            line += f", our lead {spell_interval(partial(measure_lead, scores), accounts, '+.4f')}"
        print(line)


def summarise_customers(lines: pd.DataFrame, week: date) -> pd.DataFrame:
    """Every customer's days with an order before `week`, as BG/NBD takes them."""
    ages = (pd.Timestamp(week) - lines["InvoiceDate"].dt.normalize()).dt.days
    days = ages[(ages > 0) & (lines["Quantity"] > 0)].groupby(lines["CustomerID"])
    last = days.max() - days.min()
    return pd.DataFrame({"repeats": days.nunique() - 1, "last": last, "age": days.max()})


def measure_retail(folder: Path) -> None:
    file = folder / "online_retail" / "online_retail.csv.gz"
    first, last = RETAIL_WEEKS[0], RETAIL_WEEKS[-1]
    with open_callsheet() as callsheet:
        callsheet.run("import_data", file, "--table", "orders")
        chosen, scored = score_weeks(callsheet, RETAIL_WEEKS)
        span = ("--week", FIRST_RETAIL_WEEK, "--through", last)
        known = callsheet.export("features", *span).merge(callsheet.export("labels", *span))
    known["order_days_90d"] = known["order_days_90d"].fillna(known["order_days_60d"])
    past = known[known["week"] <= str(first - timedelta(30))]
    now = scored[["week", "account_id"]].merge(known)
    lines = pd.read_csv(file, dtype={"CustomerID": str}, parse_dates=["InvoiceDate"])
    bg_nbd = fit_bg_nbd(summarise_customers(lines, first), 30)
    customers = pd.concat({str(week): summarise_customers(lines, week) for week in RETAIL_WEEKS})
    baselines = {
        "Fewest orders in 90 days": -now["order_days_90d"].to_numpy(),
        "BG/NBD": bg_nbd(customers.loc[pd.MultiIndex.from_frame(now[["week", "account_id"]])]),
    }
    for name, fit in LEARNERS.items():
        baselines[name] = fit(past[RFM], past["label"], past["account_id"])(now[RFM])
    compare(f"Online Retail ({chosen})", scored, baselines)


def measure_telco(folder: Path) -> None:
    file = folder / "telco" / "Telco-Customer-Churn.csv.gz"
    with open_callsheet() as callsheet:
        callsheet.run("import_data", file, "--table", "snapshots")
        chosen, scored = score_weeks(callsheet, [date(2026, 3, 2)])
    table = pd.read_csv(file, na_values=" ", index_col="customerID").drop(columns="Churn")
    table = table.astype(dict.fromkeys(table.select_dtypes("str"), "category"))
    table, folds = table.loc[scored["account_id"]], assign_folds(scored["account_id"], 5)
    baselines = {name: np.empty(len(table)) for name in LEARNERS}
    for (name, fit), fold in product(LEARNERS.items(), range(5)):
        past = scored[folds != fold]
        predict = fit(table[folds != fold], past["label"], past["account_id"])
        baselines[name][folds == fold] = predict(table[folds == fold])
    compare(f"Telco ({chosen})", scored, baselines)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    measure_retail(Path(sys.argv[1]))
    measure_telco(Path(sys.argv[1]))
