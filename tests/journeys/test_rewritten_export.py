"""A current-state export that was rewritten at cancellation must not flatter the model."""

from datetime import date, datetime

import pandas as pd
import pytest

from accounts.core.settings import Settings
from accounts.core.simulation import simulate
from accounts.core.store import store_frames
from scoring.core.dataset import build_dataset
from scoring.core.panel import open_panel
from scoring.core.training import train_models

pytestmark = pytest.mark.slow
END = date(2026, 6, 1)


def backtest(folder, tables, **chosen):
    settings = Settings(**chosen)
    store = store_frames(folder, tables, imported_at=datetime(2026, 6, 1, 5))
    with open_panel(store, settings, END, END) as panel:
        dataset = build_dataset(panel)
    return dataset, train_models(dataset, settings, {}).report


@pytest.fixture
def exports():
    honest = simulate(accounts=1200, weeks=52, seed=5, end=END, current_state=True)
    del honest["usage"], honest["notes"]
    rows = honest["subscriptions"].assign(updated_at=lambda rows: rows["started_at"])
    rewritten, is_over = rows.copy(), rows["status"] == "cancelled"
    rewritten.loc[is_over, ["plan", "mrr", "seats"]] = ["Free", 0, 0]
    rewritten.loc[is_over, "updated_at"] = rows["ended_at"]
    return honest | {"subscriptions": rows}, honest | {"subscriptions": rewritten}


def test_it_gives_the_same_rows_and_no_better_a_score(exports, tmp_path):
    (honest, fair), (rewritten, found) = (
        backtest(tmp_path / str(n), tables) for n, tables in enumerate(exports)
    )
    columns = ["account_id", "week", "label", "value"]
    pd.testing.assert_frame_equal(rewritten.rows[columns], honest.rows[columns])
    pd.testing.assert_frame_equal(rewritten.features, honest.features)
    for name, model in found["models"].items():
        assert model["roc_auc"] <= fair["models"][name]["roc_auc"] + 0.005, name


def test_columns_declared_fixed_are_left_out_and_named_if_they_were_rewritten(exports, tmp_path):
    honest, rewritten = (
        backtest(tmp_path / str(n), tables, fixed_columns="plan,mrr")[1]
        for n, tables in enumerate(exports)
    )
    assert not any(found["why"] for found in honest["audit"]["columns"])
    whys = {found["column"]: found["why"] for found in rewritten["audit"]["columns"]}
    assert "“Free”" in whys["plan"] and "“0”" in whys["mrr"]
    assert not {"plan", "mrr", "mrr_change"} & set(rewritten["importance"])
