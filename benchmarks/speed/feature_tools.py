"""Featuretools or getML on a few Mondays' usage counts. It runs in an interpreter that has them.

PYTHON feature_tools.py featuretools|getml FOLDER RESULT.json
"""

import json
import sys
import time
from pathlib import Path

import pandas as pd

WEEKS = 3
WINDOWS = (7, 30, 90)


def run_featuretools(usage: pd.DataFrame, rows: pd.DataFrame) -> None:
    import featuretools

    entities = featuretools.EntitySet()
    entities.add_dataframe(usage, "usage", "row", make_index=True, time_index="occurred_at")
    entities.add_dataframe(usage[["account_id"]].drop_duplicates(), "accounts", "account_id")
    entities.add_relationship("accounts", "account_id", "usage", "account_id")
    entities.add_last_time_indexes()
    for days in WINDOWS:
        featuretools.dfs(
            entityset=entities,
            target_dataframe_name="accounts",
            cutoff_time=rows,
            training_window=f"{days} days",
            agg_primitives=["sum", "num_unique"],
            trans_primitives=[],
            max_depth=1,
        )


def run_getml(usage: pd.DataFrame, rows: pd.DataFrame) -> None:
    import getml
    from getml.feature_learning import FastProp, aggregations

    getml.engine.launch(allow_push_notifications=False, launch_browser=False, in_memory=True)
    try:
        getml.set_project("callsheet_benchmark")
        keys = {"join_key": ["account_id"]}
        population = getml.DataFrame.from_pandas(
            rows.assign(label=rows.index % 2 * 1.0),
            "population",
            keys | {"time_stamp": ["time"], "target": ["label"]},
        )
        roles = {
            "time_stamp": ["occurred_at"],
            "categorical": ["user_id", "day"],
            "numerical": ["count"],
        }
        events = getml.DataFrame.from_pandas(usage, "usage", keys | roles)
        schema = getml.data.StarSchema(train=population, alias="population")
        for days in WINDOWS:
            stamps, memory = ("time", "occurred_at"), getml.data.time.days(days)
            schema.join(events, on="account_id", time_stamps=stamps, memory=memory)
        learner = FastProp(
            aggregation=[aggregations.Sum, aggregations.CountDistinct], loss_function="SquareLoss"
        )
        pipeline = getml.Pipeline(data_model=schema.data_model, feature_learners=[learner])
        pipeline.fit(schema.train, check=False).transform(schema.train)
    finally:
        getml.engine.shutdown()


def main(tool: str, folder: Path, result: Path) -> None:
    last = pd.read_parquet(folder / "usage.parquet", columns=["occurred_at"])["occurred_at"].max()
    mondays = pd.date_range(end=last, periods=WEEKS, freq="W-MON", normalize=True)
    usage = pd.read_parquet(
        folder / "usage.parquet",
        columns=["account_id", "occurred_at", "user_id", "count"],
        filters=[("occurred_at", ">=", mondays[0] - pd.Timedelta(days=90))],
    ).astype({"occurred_at": "datetime64[ns]", "user_id": "category"})
    usage["day"] = usage["occurred_at"].dt.date.astype("category").cat.rename_categories(str)
    weeks = pd.DataFrame({"time": mondays})
    rows = usage[["account_id"]].drop_duplicates().merge(weeks, how="cross")
    start = time.perf_counter()
    {"featuretools": run_featuretools, "getml": run_getml}[tool](usage, rows)
    result.write_text(json.dumps({"seconds": time.perf_counter() - start, "rows": len(rows)}))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
