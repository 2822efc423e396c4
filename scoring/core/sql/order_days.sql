-- Orders rolled up per customer and day. Lines that are all negative are a refund, not an order.
WITH baskets AS (
    SELECT
        account_id, CAST(ordered_at AS DATE) AS day, sum(amount) AS amount,
        max(CASE WHEN amount < 0 OR quantity < 0 THEN 0 ELSE 1 END) AS ordered,
        count(*) AS lines
    FROM orders
    GROUP BY account_id, CAST(ordered_at AS DATE), coalesce(order_id, CAST(ordered_at AS VARCHAR))
),

summed AS (
    SELECT
        account_id, day,
        sum(ordered) AS orders,
        sum(ordered * lines) AS lines,
        sum(ordered * amount) AS spend,
        sum(1 - ordered) AS refunds,
        sum((ordered - 1) * amount) AS refunded
    FROM baskets
    GROUP BY account_id, day
)

SELECT
    *,
    min(CASE WHEN orders > 0 THEN day END) OVER so_far AS first_day,
    CASE WHEN orders > 0 THEN date_diff('day', max(CASE WHEN orders > 0 THEN day END) OVER (
        PARTITION BY account_id ORDER BY day ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    ), day) END AS gap_days
FROM summed
WINDOW so_far AS (PARTITION BY account_id ORDER BY day)
