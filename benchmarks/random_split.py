"""What splitting weekly rows at random would claim, which is why Callsheet cannot be asked to.

    python -m benchmarks.random_split [SEEDS]

A leaver has four or five nearly equal rows with a label of 1. Split at random, some are learnt
from and the rest are "predicted". The same model is then scored on the weeks that came next.
"""

import sys
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from sklearn.metrics import roc_auc_score

from accounts.core.calendar import WEEK
from accounts.core.settings import Settings
from accounts.core.simulation import simulate
from accounts.core.store import store_frames
from scoring.core.panel import open_panel

MONDAY = date(2026, 6, 1)
LATER_WEEKS, GAP_WEEKS = 6, 5


def judge(rows: pd.DataFrame, top_share: float) -> dict[str, float]:
    top = rows.groupby("week")["score"].rank(ascending=False, pct=True) <= top_share
    return {
        "precision": rows["label"][top].mean(),
        "roc_auc": roc_auc_score(rows["label"], rows["score"]),
    }


def try_company(seed: int, folder: Path, accounts: int = 3000) -> dict[str, dict[str, float]]:
    store = store_frames(folder, simulate("subscription", accounts, 52, seed, MONDAY))
    with open_panel(store, Settings(), MONDAY, MONDAY) as panel:
        rows = panel.read_rows(panel.list_training_weeks())
        features = panel.read_features(rows, panel.choose_layout(MONDAY))
        matrix = features[panel.list_feature_names(features)].select_dtypes("number").to_numpy()
    later = rows["week"] > rows["week"].max() - LATER_WEEKS * WEEK
    past = rows["week"] <= rows["week"].max() - (LATER_WEEKS + GAP_WEEKS) * WEEK
    drawn = np.random.default_rng(seed).random(len(rows)) < 0.2
    model = LGBMClassifier(verbose=-1).fit(matrix[past & ~drawn], rows["label"][past & ~drawn])
    rows["score"] = model.predict_proba(matrix)[:, 1]
    return {
        "claimed": judge(rows[past & drawn], 200 / accounts),
        "delivered": judge(rows[later], 200 / accounts),
    }


if __name__ == "__main__":
    found = []
    for seed in range(int(sys.argv[1]) if sys.argv[1:] else 3):
        with TemporaryDirectory() as scratch:
            found.append(pd.DataFrame(try_company(seed, Path(scratch))))
    print(pd.concat(found).groupby(level=0).mean().round(3))
