"""What keeps memory and the database bounded, at limits lowered to suit a few accounts."""

import pandas as pd
import pytest

from scoring.core.panel import events, sampling
from scoring.models.runs import Prediction
from scoring.services import predictions
from tests.panels import MONDAY, panel_of
from tests.scoring.worlds import make_world
from tests.team import release_list


@pytest.mark.parametrize("deciding", ["subscription_changes", "orders"])
def test_parts_and_samples_hold_the_same_rows_as_the_whole(monkeypatch, deciding):
    monkeypatch.setattr(sampling, "MOST_ACCOUNTS", 15)
    with panel_of(make_world(3, deciding)) as panel:
        rows, layout = panel.read_rows([MONDAY]), panel.choose_layout(MONDAY)
        whole, sample = panel.read_features(rows, layout), panel.read_sample([MONDAY])
        monkeypatch.setattr(events, "ROWS_AT_ONCE", len(rows) // 2 + 1)
        in_parts = panel.read_features(rows, layout)
    pd.testing.assert_frame_equal(in_parts, whole, check_like=True, check_exact=True)
    expected = rows[sampling.is_sampled(rows["account_id"], 0.5)].reset_index(drop=True)
    assert 0 < len(sample) < len(rows)
    pd.testing.assert_frame_equal(sample, expected)


@pytest.mark.parametrize(("most", "kept"), [(1, [10, 10, 12]), (24, [10, 12, 12]), (99, [12] * 3)])
def test_pruning_keeps_flagged_accounts_and_the_newest_weeks(db, monkeypatch, most, kept):
    monkeypatch.setattr(predictions, "MOST_KEPT", most)
    runs = [release_list(weeks_ago, prefix=f"w{weeks_ago}-") for weeks_ago in (2, 1, 0)]
    predictions.prune_predictions()
    assert [Prediction.objects.filter(run=run).count() for run in runs] == kept
