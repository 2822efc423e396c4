"""The affected accounts' share of a list that is released although a feed has stopped.

    python -m benchmarks.stale_share [SEEDS]

Each figure is that share over the share that they have in the same week with all the data.
"""

import sys
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from accounts.core.settings import Settings
from accounts.core.simulation import simulate
from accounts.core.store import Store, store_frames
from scoring.core.dataset import build_dataset
from scoring.core.outages import Outage, find_affected
from scoring.core.panel import open_panel
from scoring.core.policy import Policy, draft_list
from scoring.core.training import train_models
from scoring.core.week import keep_usual_share, read_population, score_week

MONDAY = date(2026, 6, 1)
OUTAGES = {
    "ios, a weekend": Outage("usage", MONDAY - timedelta(2), None, "source", "ios"),
    "android, 16 days": Outage("usage", MONDAY - timedelta(16), None, "source", "android"),
    "Europe's usage, 9 days": Outage("usage", MONDAY - timedelta(9), None, "region", "Europe"),
    "Europe's tickets, a week": Outage("tickets", MONDAY - timedelta(7), None, "region", "Europe"),
}


def lose_rows(tables: dict[str, pd.DataFrame], outage: Outage) -> pd.DataFrame:
    rows = tables[outage.table]
    regions = rows["account_id"].map(tables["accounts"].set_index("account_id")["region"])
    place = rows["source"] if outage.dimension == "source" else regions
    moments = rows["occurred_at" if outage.table == "usage" else "created_at"]
    return rows[(place != outage.value) | (moments < pd.Timestamp(outage.starts))]


def list_flagged(rows: pd.DataFrame, policy: Policy) -> pd.Index:
    draft = draft_list(rows, MONDAY, policy, keep_usual_share(rows, policy, {}), {})
    return draft.index[draft["arm"] != ""]


def try_company(seed: int, folder: Path) -> Iterator[dict[str, object]]:
    tables, settings = simulate("subscription", 3000, 36, seed, MONDAY), Settings()
    store = store_frames(folder, tables)
    with open_panel(store, settings, MONDAY, MONDAY) as panel:
        training = train_models(build_dataset(panel), settings, {})
        artifact, rows = training.artifacts[training.chosen], read_population(panel, MONDAY)
        sound = score_week(panel, MONDAY, rows, artifact).rows
    for name, outage in OUTAGES.items():
        others = tuple(batch for batch in store.batches if batch.table != outage.table)
        broken = store_frames(Store(folder, others), {outage.table: lose_rows(tables, outage)})
        with open_panel(broken, settings, MONDAY, MONDAY) as panel:
            affected = find_affected(panel, rows, outage)
            as_zero = score_week(panel, MONDAY, rows, artifact).rows
            as_missing = score_week(panel, MONDAY, rows, artifact, [outage]).rows
        for rank_by in ("value", "risk"):
            policy = Policy.from_settings(Settings(rank_by=rank_by))
            usual, zero, missing = (
                affected[list_flagged(scored, policy)].mean()
                for scored in (sound, as_zero, as_missing)
            )
            yield {
                "outage": name,
                "rank_by": rank_by,
                "usual": usual,
                "as_zero": zero / usual,
                "as_missing": missing / usual,
            }


if __name__ == "__main__":
    found = []
    for seed in range(int(sys.argv[1]) if sys.argv[1:] else 3):
        with TemporaryDirectory() as scratch:
            found += try_company(seed, Path(scratch))
    print(
        pd.DataFrame(found).groupby(["rank_by", "outage"]).agg(["min", "max"]).round(2).to_string()
    )
