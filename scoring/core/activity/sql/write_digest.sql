-- Sorted, in small row groups, so that reading one account skips nearly all of the file.
COPY (
    WITH by_account AS (
        SELECT account_id, list(struct_pack(week, total)) AS weeks FROM recent_weeks GROUP BY account_id
    )

    SELECT
        account_id, weeks, events,
        (SELECT min(week) FROM recent_weeks) AS first_week,
        (SELECT max(week) FROM recent_weeks) AS last_week,
        {% if has_contracts %}
        plan, seats, price, term_months, renews_on,
        CASE WHEN under_notice = subscriptions THEN CAST(ends_at AS DATE) END AS ends_on,
        {% endif %}
        {% if "usage" in tables %}'Actions'{% else %}'Orders'{% endif %} AS measure
    FROM by_account
    FULL JOIN recent_events USING (account_id)
    {% if has_contracts %}
    FULL JOIN holdings USING (account_id)
    {% endif %}
    ORDER BY account_id
) TO $path (FORMAT parquet, ROW_GROUP_SIZE 2048)
