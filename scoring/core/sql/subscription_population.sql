-- Paying accounts on each Monday, less those that gave notice on all they hold, and their labels.
-- A label uses only what was known when it matured, so later rows never change it.
{% from "macros.sql" import never %}
WITH members AS (
    SELECT
        h.*, w.week, w.window_end, w.matures, w.mature,
        {% if "subscription_changes" not in tables and "payments" in tables %}
        -- A price without a date may have been rewritten for leavers alone. Weeks that are
        -- learnt from and judged value everyone alike, by what they had paid.
        w.mature AND h.mrr IS NULL
        {% else %}
        FALSE
        {% endif %}
        AS by_payments
    FROM holdings AS h
    JOIN weeks AS w ON w.week = h.day
    WHERE h.under_notice < h.subscriptions
),

-- For an account with no known price: a year of what it paid.
paid AS (
    SELECT
        m.account_id, m.week,
        sum(p.amount) * 12 / greatest(
            coalesce(max(m.term_months), 1),
            ceil(date_diff('day', CAST(min(p.attempted_at) AS DATE), m.week) / 30.5)
        ) AS value
    FROM members AS m
    JOIN payments AS p ON p.account_id = m.account_id
        AND p.attempted_at >= m.week - 365 AND p.attempted_at < m.week
    WHERE (m.by_payments OR coalesce(m.price, 0) <= 0) AND p.status <> 'failed'
    GROUP BY m.account_id, m.week
),

covers AS (
    SELECT
        m.account_id, m.week, s.subscription_id, s.paid_from, s.involuntary,
        coalesce(s.ends_at, {{ never() }}) AS ends_at,
        least(s.notice_at, s.ends_at, {{ never() }}) AS told_at
    FROM members AS m
    JOIN subscription_states AS s ON s.account_id = m.account_id
        AND s.known_from < m.matures AND m.matures <= s.known_until
    WHERE m.mature
        AND m.account_id IN (
            SELECT account_id FROM subscription_states WHERE coalesce(notice_at, ends_at) IS NOT NULL
        )
        AND greatest(coalesce(s.ends_at, {{ never() }}), s.known_from) >= m.week
),

chained AS (
    SELECT
        account_id, week,
        lead(paid_from) OVER in_order AS next_from,
        max(ends_at) OVER in_order AS ends_at,
        max(told_at) OVER in_order AS told_at,
        max(CASE WHEN NOT involuntary THEN ends_at END) OVER in_order AS chosen_end
    FROM covers
    WINDOW in_order AS (PARTITION BY account_id, week ORDER BY paid_from, subscription_id)
),

-- The spell ends at the first cover that no other follows within the grace.
spell_ends AS (
    SELECT
        account_id, week, min(ends_at) AS ends_at, min(told_at) AS told_at,
        coalesce(min(ends_at) = min(CASE WHEN chosen_end = ends_at THEN ends_at END), FALSE)
            AS voluntary
    FROM chained
    WHERE next_from IS NULL
        OR (next_from >= week AND next_from > ends_at + $grace_days * INTERVAL 1 DAY)
    GROUP BY account_id, week
),

dated AS (
    SELECT
        account_id, week, voluntary,
        CASE
            WHEN voluntary AND ends_at > told_at + $long_notice_days * INTERVAL 1 DAY THEN told_at
            ELSE ends_at
        END AS left_at
    FROM spell_ends
)

SELECT
    m.account_id, m.week, m.renews_on, d.left_at, d.voluntary,
    CASE
        WHEN m.by_payments THEN paid.value
        WHEN m.price > 0 THEN m.price * 12
        ELSE coalesce(paid.value, m.price)
    END AS value,
    CASE
        WHEN NOT m.mature THEN NULL
        WHEN d.left_at < m.window_end AND d.voluntary THEN 'cancelled'
        WHEN d.left_at < m.window_end THEN 'involuntary'
        -- A move of under 5% is more often an exchange rate than a downgrade.
        WHEN coalesce(
            later.mrr < 0.95 * m.mrr, later.price < 0.95 * m.price,
            later.seats < m.seats, later.subscriptions < m.subscriptions
        ) THEN 'downsized'
        ELSE 'stayed'
    END AS outcome
FROM members AS m
LEFT JOIN paid USING (account_id, week)
LEFT JOIN dated AS d USING (account_id, week)
LEFT JOIN holdings AS later ON later.account_id = m.account_id AND later.day = m.window_end
