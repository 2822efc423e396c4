"""How often the 95% intervals for precision, prevalence and effect cover the simulator's truth.

python -m benchmarks.coverage [--seeds 20] [--sizes 1000 3000 10000]

The truth is the expected value, from each account's hidden risk with and without a call.
"""

import argparse
import time
from datetime import date, timedelta

import numpy as np
import pandas as pd

from accounts.core.settings import Settings
from accounts.core.simulation import Company, Shape
from benchmarks.calling import list_episodes, work_lists
from monitoring.core.effect import estimate_effect
from monitoring.core.precision import POOLED_WEEKS, measure_among, measure_holdout
from scoring.core.calls import estimate_save_rate, undo_calls
from scoring.core.policy import Policy

START = date(2025, 1, 6)
POLICY = Policy.from_settings(Settings())
WINDOW = timedelta(POLICY.horizon_days)


def live(accounts: int, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """13 mature weeks with the labels that came true, and all the episodes that touched them."""
    company = Company(accounts, seed, START, Shape(usage=0.1, tickets=0.01))
    drafts = (draft for draft, _ in work_lists(company, POOLED_WEEKS + 4, POLICY))
    rows = pd.concat(drafts, ignore_index=True)
    saved = rows[(rows["arm"] == "call") & rows["would_leave"] & ~rows["would_leave_if_called"]]
    pairs = rows.reset_index().merge(saved[["account_id", "week"]], on="account_id")
    in_time = (pairs["week_y"] >= pairs["week_x"]) & (pairs["week_y"] < pairs["week_x"] + WINDOW)
    rows["label"] = (rows["would_leave"] & ~rows.index.isin(pairs["index"][in_time])) * 1.0
    mature = rows["week"] < pd.Timestamp(START + timedelta(weeks=POOLED_WEEKS))
    return rows[mature], list_episodes(rows)


def check_intervals(accounts: int, seed: int) -> dict[str, bool]:
    rows, episodes = live(accounts, seed)
    flagged = rows[rows["arm"] != ""]
    rows = undo_calls(rows, episodes, estimate_save_rate(flagged), POLICY.horizon_days)
    covered = {}
    for name, found, among in (
        ("precision", measure_holdout(rows), flagged),
        ("prevalence", measure_among(rows), rows),
    ):
        for unit, weights in (("count", None), ("revenue", among["value"])):
            truth, rate = np.average(among["true_risk"], weights=weights), found[f"by_{unit}"]
            covered[f"{name} by {unit}"] = rate["low"] <= truth <= rate["high"]
    for unit in ("count", "revenue"):
        looks = []
        for week in flagged["week"].unique():
            so_far = flagged[flagged["week"] <= week]
            effect = estimate_effect(so_far, by_revenue=unit == "revenue")
            weights = so_far["value"] if unit == "revenue" else None
            truth = np.average(so_far["true_risk"] - so_far["risk_if_called"], weights=weights)
            if effect and effect.started:
                looks.append(abs(effect.gap - truth) <= effect.margin)
        covered[f"effect by {unit}, at every look"] = bool(looks) and all(looks)
    return covered


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 3000, 10_000])
    options = parser.parse_args()
    runs = pd.DataFrame(
        {"accounts": accounts, **check_intervals(accounts, place * options.seeds + seed)}
        for place, accounts in enumerate(options.sizes)
        for seed in range(options.seeds)
    ).set_index("accounts")
    table = runs.groupby("accounts").mean().T.assign(all=runs.mean())
    print(table.to_string(float_format="{:.0%}".format))
    print(f"{options.seeds} seeds a size, simulated; {time.process_time():.0f} CPU seconds")


if __name__ == "__main__":
    main()
