-- Each regular's year of orders before the Monday, from the daily roll-up.
WITH source AS (
    SELECT min(day) AS first_day FROM order_days
),

seen AS (
    SELECT w.row_no, w.week, o.*, date_diff('day', o.day, w.week) AS age
    FROM wanted AS w
    JOIN order_days AS o ON o.account_id = w.account_id AND o.day >= w.week - 365 AND o.day < w.week
),

summed AS (
    SELECT
        row_no, account_id, week,
        {% for days in (30, 60, 90, 365) %}
        count(*) FILTER (WHERE orders > 0 AND age <= {{ days }}) AS order_days_{{ days }}d,
        sum(CASE WHEN age <= {{ days }} THEN spend ELSE 0 * spend END) AS spend_{{ days }}d,
        {% endfor %}
        sum(orders) AS orders,
        sum(lines) AS lines,
        min(age) FILTER (WHERE orders > 0) AS days_since_order,
        date_diff('day', min(first_day), week) AS customer_days,
        avg(gap_days) AS usual_gap_days,
        max(gap_days) AS longest_gap_days,
        max(CASE WHEN orders > 0 THEN day END) AS last_day,
        -- A day's weight halves in 90 days. One within a week of the last is partly the same order.
        sum(exp(-ln(2) / 90 * age) * least(coalesce(gap_days, 7), 7) / 7) FILTER (WHERE orders > 0)
            AS order_habit,
        sum(CASE WHEN age <= 90 THEN refunds ELSE 0 END) AS refunds_90d,
        sum(CASE WHEN age <= 90 THEN refunded ELSE 0 END) AS refunded_90d
    FROM seen
    GROUP BY row_no, account_id, week
),

-- An order is late from the day after it was promised, whenever it then arrives.
late_orders AS (
    SELECT DISTINCT account_id, order_id, ordered_at, CAST(promised_at AS DATE) + 1 AS late_on
    FROM orders
    WHERE CAST(delivered_at AS DATE) > CAST(promised_at AS DATE)
        OR (delivered_at IS NULL AND promised_at IS NOT NULL)
),

late AS (
    SELECT w.row_no, count(*) AS late_deliveries_90d
    FROM wanted AS w
    JOIN late_orders AS l ON l.account_id = w.account_id AND l.ordered_at < w.week
        AND l.late_on > w.week - 90 AND l.late_on <= w.week
    GROUP BY w.row_no
),

deliveries AS (
    SELECT min(greatest(ordered_at, delivered_at)) AS first_at
    FROM orders
    WHERE promised_at IS NOT NULL AND delivered_at IS NOT NULL
)

SELECT
    row_no, days_since_order, order_days_30d, order_days_60d, spend_30d, spend_60d,
    {% for name in ("order_days_90d", "spend_90d", "refunds_90d") %}
    CASE WHEN source.first_day <= week - 90 THEN {{ name }} END AS {{ name }},
    {% endfor %}
    order_days_365d, customer_days, usual_gap_days, longest_gap_days,
    -- A month is added to the history, so that two orders in a first week are no habit yet.
    order_days_365d * 30 / (least(customer_days, 365) + 30) AS order_days_a_month,
    order_habit,
    order_habit * 30 / (90 / ln(2) * (1 - power(2, -least(customer_days, 365) / 90)) + 60)
        AS order_pace,
    -- Until its usual gap has passed a customer is only coming due. Twice that gap is overdue.
    days_since_order / usual_gap_days AS silence_ratio,
    least(1, days_since_order / usual_gap_days) AS share_of_gap,
    greatest(0, days_since_order / usual_gap_days - 2) AS gaps_overdue,
    latest.spend AS last_spend,
    spend_365d / order_days_365d AS usual_spend,
    latest.spend / nullif(spend_365d / order_days_365d, 0) AS last_order_size,
    summed.lines AS lines_365d,
    spend_365d / summed.orders AS average_order,
    summed.lines / summed.orders AS lines_per_order,
    refunded_90d / nullif(spend_90d, 0) AS refunded_share,
    CASE WHEN deliveries.first_at < week THEN coalesce(late_deliveries_90d, 0) END
        AS late_deliveries_90d
FROM summed
JOIN order_days AS latest ON latest.account_id = summed.account_id AND latest.day = last_day
CROSS JOIN source
CROSS JOIN deliveries
LEFT JOIN late USING (row_no)
