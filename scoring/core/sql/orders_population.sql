-- Regulars on each Monday: customers who ordered on two or more days in the 60 before it.
{% from "macros.sql" import among %}
WITH regulars AS (
    SELECT o.account_id, w.week, w.window_end, w.mature
    FROM order_days AS o
    JOIN weeks AS w ON o.day >= w.week - 60 AND o.day < w.week
    WHERE o.orders > 0 AND {{ among(only) }}
    GROUP BY o.account_id, w.week, w.window_end, w.mature
    HAVING count(*) >= 2
)

SELECT
    r.account_id, r.week,
    CAST(NULL AS DATE) AS renews_on,
    -- A year's net spend. Under 90 days of history counts as 90, so two quick orders are no fortune.
    CASE WHEN count(o.spend) FILTER (WHERE o.day < r.week) > 0 THEN
        greatest(0, sum(o.spend - o.refunded) FILTER (WHERE o.day < r.week)) * 365
        / least(365, greatest(90, date_diff('day', min(o.first_day), r.week)))
    END AS value,
    CASE
        WHEN NOT r.mature THEN NULL
        WHEN max(CASE WHEN o.orders > 0 THEN o.day END) < r.week THEN 'cancelled'
        ELSE 'stayed'
    END AS outcome
FROM regulars AS r
JOIN order_days AS o ON o.account_id = r.account_id
    AND o.day >= r.week - 365 AND o.day < r.window_end
GROUP BY r.account_id, r.week, r.mature
