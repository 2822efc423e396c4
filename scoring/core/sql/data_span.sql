-- The first and last moment at which each table saw something happen, before $until.
{% set moments = {
    "subscription_changes": ["changed_at"],
    "subscriptions": [
        "started_at", "notice_at",
        "CASE WHEN coalesce(status, 'cancelled') = 'cancelled' THEN ended_at END",
    ],
    "orders": ["ordered_at"],
    "snapshots": ["snapshot_date"],
    "usage": ["occurred_at"],
    "tickets": ["created_at"],
    "payments": ["attempted_at"],
} %}
SELECT source, CAST(min(moment) AS DATE) AS first_day, CAST(max(moment) AS DATE) AS last_day
FROM (
    {% for table, columns in moments.items() %}
    {% for column in columns %}
    SELECT '{{ table }}' AS source, CAST({{ column }} AS TIMESTAMP) AS moment FROM {{ table }}
    {{ "UNION ALL" if not loop.last }}
    {% endfor %}
    {{ "UNION ALL" if not loop.last }}
    {% endfor %}
) AS moments
WHERE moment < $until
GROUP BY source
