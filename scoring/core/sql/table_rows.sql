-- The user's ready-made rows: one per account and week, the week's last where there are several.
-- Undated rows belong to $undated_week.
SELECT
    *, coalesce(CAST(date_trunc('week', snapshot_date) AS DATE), $undated_week) AS callsheet_week
FROM snapshots
WHERE snapshot_date IS NULL OR CAST(snapshot_date AS DATE) <= $as_of
QUALIFY row_number() OVER (
    PARTITION BY account_id, date_trunc('week', snapshot_date) ORDER BY snapshot_date DESC
) = 1
