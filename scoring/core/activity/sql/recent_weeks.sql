-- Each account's usage (or, with no usage table, its orders) a week, over the data's last year.
WITH events AS NOT MATERIALIZED (
    {% if "usage" in tables %}
    SELECT account_id, occurred_at, coalesce(count, 1) AS total FROM usage
    {% else %}
    SELECT account_id, min(ordered_at) AS occurred_at, 1 AS total
    FROM orders
    WHERE coalesce(amount, 0) >= 0
    GROUP BY account_id, coalesce(order_id, CAST(ordered_at AS VARCHAR))
    {% endif %}
)

SELECT account_id, CAST(date_trunc('week', occurred_at) AS DATE) AS week, CAST(sum(total) AS DOUBLE) AS total
FROM events
WHERE occurred_at < $until AND occurred_at >= (
    SELECT date_trunc('week', max(occurred_at)) - INTERVAL 52 WEEK FROM events WHERE occurred_at < $until
)
GROUP BY ALL
