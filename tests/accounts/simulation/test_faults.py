from datetime import date

import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from accounts.core.simulation import Company, Fault, Shape, damage, simulate

END = date(2026, 6, 1)


@pytest.fixture(scope="module")
def tables():
    return simulate(accounts=600, weeks=8, end=END, shape=Shape(tickets=2), current_state=True)


def test_a_source_stops_over_the_last_weekend(tables):
    lost = tables["usage"].drop(damage(tables, Fault("source_stops", END))["usage"].index)
    assert set(lost["source"]) == {"ios"}
    assert set(lost["occurred_at"].dt.date) == {date(2026, 5, 30), date(2026, 5, 31)}


def test_a_regions_tickets_stop_and_nothing_more_is_heard_of_its_open_ones(tables):
    left = damage(tables, Fault("tickets_stop", END, "North America"))["tickets"]
    latest = left.merge(tables["accounts"][["account_id", "region"]]).groupby("region")
    silent = latest[["created_at", "resolved_at"]].max() < pd.Timestamp("2026-05-25")
    assert silent.loc["North America"].all()
    assert not silent.drop("North America").any(axis=None)


def test_columns_are_rewritten_only_for_leavers_and_only_in_the_copy(tables):
    damaged = damage(tables, Fault("columns_rewritten", END))
    held = damaged["subscriptions"]
    assert ((held["plan"] == "Free") == (held["status"] == "cancelled")).all()
    assert (damaged["accounts"]["segment"] == "Former customer").any()
    assert "Free" not in set(tables["subscriptions"]["plan"])


@pytest.mark.parametrize(
    ("name", "prevalence", "ranking"),
    [
        ("prevalence_halves", (0.45, 0.55), (0.82, 0.92)),
        ("ranking_worsens", (0.8, 1.25), (0.5, 0.75)),
    ],
)
def test_behaviour_changes_from_the_chosen_week(name, prevalence, ranking):
    start, shape = date(2026, 5, 25), Shape(usage=0, tickets=0)
    usual = Company(20_000, 1, start, shape)
    changed = Company(20_000, 1, start, shape, Fault(name, END))
    assert usual.advance()["subscription_changes"].equals(changed.advance()["subscription_changes"])
    before, after = usual.reveal(), changed.reveal()
    assert prevalence[0] < after["risk"].mean() / before["risk"].mean() < prevalence[1]
    assert ranking[0] < roc_auc_score(after["would_leave"], before["risk"]) < ranking[1]
