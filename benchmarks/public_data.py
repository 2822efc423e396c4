"""Ranking quality on public data, through the command line.

    python -m benchmarks.public_data FOLDER

FOLDER holds online_retail/online_retail.csv.gz and telco/Telco-Customer-Churn.csv.gz.
"""

import json
import sys
from datetime import date
from pathlib import Path

import pandas as pd
from sklearn.metrics import roc_auc_score

from accounts.core.calendar import list_mondays
from benchmarks.shell import Callsheet, open_callsheet

RETAIL_WEEKS = list_mondays(date(2011, 8, 22), date(2011, 11, 7))


def score_weeks(callsheet: Callsheet, weeks: list[date]) -> tuple[str, pd.DataFrame]:
    """Train once before the first of `weeks`, run them all, and join scores to labels."""
    chosen = json.loads(callsheet.run("train", "--as-of", weeks[0], "--json"))["chosen"]
    for week in weeks:
        callsheet.run("run_week", "--as-of", week)
    span = ("--week", weeks[0], "--through", weeks[-1])
    scored = callsheet.export("scores", *span).merge(callsheet.export("labels", *span))
    return chosen, scored


def measure_retail(folder: Path) -> None:
    with open_callsheet() as callsheet:
        file = folder / "online_retail" / "online_retail.csv.gz"
        callsheet.run("import_data", file, "--table", "orders")
        chosen, scored = score_weeks(callsheet, RETAIL_WEEKS)
    weekly = [roc_auc_score(week["label"], week["risk"]) for _, week in scored.groupby("week")]
    top = scored.sort_values("risk").groupby("week").tail(100)["label"].mean()
    print(
        f"Online Retail ({chosen}): ROC AUC {sum(weekly) / len(weekly):.3f} by week, "
        f"{roc_auc_score(scored['label'], scored['risk']):.3f} pooled; top 100 {top:.3f}"
    )


def measure_telco(folder: Path) -> None:
    with open_callsheet() as callsheet:
        file = folder / "telco" / "Telco-Customer-Churn.csv.gz"
        callsheet.run("import_data", file, "--table", "snapshots")
        chosen, scored = score_weeks(callsheet, [date(2026, 3, 2)])
    print(f"Telco ({chosen}): ROC AUC {roc_auc_score(scored['label'], scored['risk']):.3f}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    measure_retail(Path(sys.argv[1]))
    measure_telco(Path(sys.argv[1]))
