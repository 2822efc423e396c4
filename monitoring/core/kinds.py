"""The alerts that the checks before a release can raise."""

from monitoring.core.feeds.feed import NOUNS

FEED_ALERTS = ("unusual_row_count", *(f"{table}_missing" for table in NOUNS))
DRAFT_ALERTS = (
    *("values_missing", "feature_drift", "contract_test_failed", "columns_rewritten"),
    *("scores_shifted", "list_mix_changed", "ranking_jumped"),
)
GATE_ALERTS = (*FEED_ALERTS, *DRAFT_ALERTS, "source_failed", "run_failed")
