import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.panels import features_of
from tests.scoring.worlds import START, make_world

DATED_BY = {
    "subscription_changes": "changed_at",
    "subscriptions": "started_at",
    "orders": "ordered_at",
    "usage": "occurred_at",
    "tickets": "created_at",
    "notes": "written_at",
    "payments": "attempted_at",
}
FILLED_IN_LATER = ("resolved_at", "delivered_at", "notice_at", "ended_at")


def rewind(name, table):
    """The table as an export taken at the snapshot would have shown it."""
    table = table[table[DATED_BY[name]] < START]
    later = [column for column in FILLED_IN_LATER if column in table]
    return table.assign(**{column: table[column].mask(table[column] >= START) for column in later})


@pytest.mark.parametrize("deciding", ["subscription_changes", "subscriptions", "orders"])
@settings(max_examples=4, deadline=None, phases=[Phase.generate], derandomize=True)
@given(seed=st.integers(0, 2**32))
def test_rows_dated_from_the_snapshot_on_never_change_a_feature(deciding, seed):
    world = make_world(seed, deciding)
    known_then = features_of({name: rewind(name, table) for name, table in world.items()})
    assert len(known_then) > 5
    pd.testing.assert_frame_equal(features_of(world), known_then, check_exact=True)
