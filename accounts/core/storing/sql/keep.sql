-- The rows to store.
{% import 'parts.sql' as p %}
SELECT *
    {% if table.name == 'subscriptions' %},
    -- Tells apart the items of one subscription, and rows without an id that start together.
    row_number() OVER (
        PARTITION BY subscription_id,
            CASE WHEN subscription_id IS NULL THEN (account_id, {{ p.written(table, 'started_at') }}) END
        ORDER BY {{ p.list_written(table, ['started_at', 'expires_at', 'plan', 'mrr', 'ended_at']) }}, file_row_number
    ) AS line
    {% endif %}
FROM read_parquet($path)
WHERE skipped IS NULL AND fault IS NULL
    {% if has_repeats %}AND file_row_number NOT IN (SELECT position FROM repeats){% endif %}
{% if table.name == 'subscriptions' %}ORDER BY file_row_number{% endif %}
