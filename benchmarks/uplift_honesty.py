"""How often a switch to uplift is recommended, and whether drivers see through a confounder.

python -m benchmarks.uplift_honesty [SEEDS]
"""

import sys

import numpy as np
import pandas as pd

from benchmarks.experiments import (
    UNIFORM,
    frame_experiment,
    simulate_confounding,
    simulate_experiment,
)
from monitoring.core.switch import advise_switch
from scoring.core.uplift.drivers import expand_confounders, study_signal
from scoring.core.uplift.fitting import fit_uplift

SIZES = ((3000, 0.8), (6000, 0.5))
"""Accounts and the share treated: a quarter of weekly lists, and a small mailing test."""


def count_switches(seeds: int) -> None:
    for effect in (*UNIFORM, "segments"):
        for accounts, share in SIZES:
            found = []
            for seed in range(seeds if effect in UNIFORM else seeds // 4):
                table = simulate_experiment(effect, accounts, seed, share)
                report = fit_uplift(frame_experiment(table, share != 0.5), 0.2).report
                gain, error = report["gain"]
                found.append((advise_switch(report, 250)["verdict"] == "switch", gain / error))
            switched, z = np.transpose(found)
            print(
                f"{effect}, {accounts:,} accounts: a switch in {switched.sum():.0f} of {len(z)} "
                f"seeds; the gain is {z.mean():.1f} standard errors, at most {z.max():.1f}",
                flush=True,
            )


def judge_drivers(seeds: int) -> None:
    found = []
    for seed in range(seeds):
        table, truth = simulate_confounding(20_000, seed)
        others = expand_confounders(table[["trouble", "noise"]]).values()
        rows = table.assign(label=table["churned"], weight=1.0)
        study = study_signal(rows, table["discount"], list(others))
        for name in ("raw", "g_formula", "weighted"):
            covers = study[name]["low"] <= truth <= study[name]["high"]
            found.append((name, study[name]["gap"], truth, covers, study["verdict"] == "reverses"))
    columns = ["estimate", "gap", "truth", "covers", "called reversed"]
    print(pd.DataFrame(found, columns=columns).groupby("estimate").mean().round(4))


if __name__ == "__main__":
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 20
    judge_drivers(5 * count)
    count_switches(count)
