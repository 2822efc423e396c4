-- Each subscription's whole state from `changed_at` on, whichever table it came from.
-- `mrr`, `plan` and `seats` are what was known then; `price` is for ranking and may be today's.
{% from "macros.sql" import never %}
{% if "subscription_changes" in tables %}
SELECT
    account_id, subscription_id, changed_at, status, plan, mrr, seats, end_kind, renews_at,
    mrr AS price,
    CASE WHEN status = 'cancelled' THEN coalesce(ends_at, changed_at) ELSE ends_at END AS ends_at,
    status = 'cancelled' OR ends_at IS NOT NULL AS leaving,
    CAST(NULL AS INTEGER) AS interval_months
FROM subscription_changes
{% else %}
WITH versions AS (
    SELECT
        account_id, subscription_id, imported_at, status, plan, mrr, seats, ended_at,
        lead(imported_at, 1, {{ never() }}) OVER (
            PARTITION BY account_id, subscription_id ORDER BY imported_at
        ) AS replaced_at
    FROM subscription_versions
),

recorded AS (
    SELECT
        account_id, subscription_id,
        max_by(mrr, imported_at) FILTER (WHERE mrr > 0) AS last_price,
        -- An end that was still ahead when it was imported is a notice, known since that import.
        min(imported_at) FILTER (WHERE ended_at > imported_at) AS end_seen_at
    FROM versions
    GROUP BY account_id, subscription_id
),

contracts AS (
    SELECT
        s.account_id, s.subscription_id, s.plan, s.mrr, s.seats, s.end_kind, s.expires_at,
        r.last_price,
        nullif(CAST(round(s.interval_months) AS INTEGER), 0) AS interval_months,
        greatest(s.started_at, s.trial_ends_at) AS paid_from,
        coalesce(s.notice_at, CASE WHEN s.ended_at IS NOT NULL THEN r.end_seen_at END) AS notice_at,
        coalesce(
            least(s.ended_at, s.expires_at), CASE WHEN s.status = 'cancelled' THEN s.notice_at END
        ) AS ends_at
    FROM subscriptions AS s
    JOIN recorded AS r USING (account_id, subscription_id)
    -- Dates decide who was in force. These two statuses matter only where the date is missing.
    WHERE CASE s.status
        WHEN 'trial' THEN s.trial_ends_at IS NOT NULL
        WHEN 'cancelled' THEN coalesce(s.ended_at, s.expires_at, s.notice_at) IS NOT NULL
        ELSE TRUE
    END
),

moments AS (
    SELECT account_id, subscription_id, paid_from AS changed_at FROM contracts
    UNION SELECT account_id, subscription_id, notice_at FROM contracts
    UNION SELECT account_id, subscription_id, ends_at FROM contracts
    UNION SELECT account_id, subscription_id, imported_at FROM versions
)

SELECT
    c.account_id, c.subscription_id, m.changed_at,
    CASE
        WHEN m.changed_at >= c.ends_at THEN 'cancelled'
        WHEN m.changed_at > c.paid_from AND v.status IN ('paused', 'past_due') THEN v.status
        ELSE 'active'
    END AS status,
    {% for column in ("plan", "mrr", "seats") %}
    {% if column in fixed_columns %}
    c.{{ column }},
    {% else %}
    CASE WHEN c.expires_at IS NOT NULL THEN c.{{ column }} ELSE v.{{ column }} END AS {{ column }},
    {% endif %}
    {% endfor %}
    c.end_kind,
    -- Renewals are counted on from this date.
    coalesce(c.expires_at, CASE WHEN c.interval_months > 0 THEN c.paid_from END) AS renews_at,
    c.last_price AS price,
    CASE
        WHEN m.changed_at >= least(c.notice_at, c.ends_at) THEN c.ends_at ELSE c.expires_at
    END AS ends_at,
    coalesce(m.changed_at >= least(c.notice_at, c.ends_at), FALSE) AS leaving,
    c.interval_months
FROM contracts AS c
JOIN moments AS m USING (account_id, subscription_id)
LEFT JOIN versions AS v
    ON v.account_id = c.account_id AND v.subscription_id = c.subscription_id
    AND v.imported_at <= m.changed_at AND m.changed_at < v.replaced_at
WHERE m.changed_at BETWEEN c.paid_from AND coalesce(c.ends_at, {{ never() }})
    AND c.paid_from < coalesce(c.ends_at, {{ never() }})
{% endif %}
