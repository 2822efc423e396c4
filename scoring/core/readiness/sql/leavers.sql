-- Accounts whose last paid subscription ended from $first up to $until, with no other following
-- within the grace. Dated by the end, as billing dates them, however long the notice was.
WITH covers AS (
    SELECT
        account_id, paid_from,
        max_by(price, known_from) FILTER (WHERE price > 0) * 12 AS value,
        max(ends_at) FILTER (WHERE year(known_until) = 9000) AS ends_at,
        max(notice_at) FILTER (WHERE year(known_until) = 9000) AS notice_at,
        bool_or(involuntary AND year(known_until) = 9000) AS involuntary
    FROM subscription_states
    GROUP BY account_id, subscription_id, paid_from
),

last_covers AS (
    SELECT *
    FROM covers AS this
    WHERE ends_at >= $first AND ends_at < $until AND NOT EXISTS (
        SELECT 1
        FROM covers AS other
        WHERE other.account_id = this.account_id
            AND other.paid_from <= this.ends_at + $grace_days * INTERVAL 1 DAY
            AND coalesce(other.ends_at > this.ends_at, TRUE)
    )
    QUALIFY ends_at = max(ends_at) OVER (PARTITION BY account_id)
)

SELECT
    account_id, sum(value) AS value, CAST(max(ends_at) AS DATE) AS day,
    CAST(max(notice_at) FILTER (WHERE notice_at < ends_at) AS DATE) AS notice_on,
    bool_and(involuntary) AS involuntary
FROM last_covers
GROUP BY account_id
ORDER BY value DESC NULLS LAST, account_id
