-- Accounts that have left, have given notice on all they hold, or have an unpaid failed payment.
WITH invoices AS (
    -- Without an invoice id, any later payment settles a failure.
    SELECT
        account_id,
        max(attempted_at) FILTER (WHERE status = 'failed') AS failed_at,
        arg_max(amount, attempted_at) FILTER (WHERE status = 'failed') AS amount,
        max(attempted_at) FILTER (WHERE status = 'paid') AS paid_at
    FROM payments
    WHERE attempted_at < $until AND attempted_at >= $until - INTERVAL 31 DAY
    GROUP BY account_id, invoice_id
),

failures AS (
    SELECT
        account_id, 'failed_payment' AS kind, max(failed_at) AS since,
        CAST(NULL AS TIMESTAMP) AS ends, sum(amount) AS amount
    FROM invoices
    WHERE failed_at IS NOT NULL AND coalesce(paid_at < failed_at, TRUE)
    GROUP BY account_id
)

{% if has_contracts %}
SELECT * FROM failures WHERE account_id IN (SELECT account_id FROM holdings)
UNION ALL
SELECT account_id, 'notice', notice_at, ends_at, price * 12
FROM holdings
WHERE under_notice = subscriptions
UNION ALL
SELECT account_id, 'cancelled', max(ends_at), NULL, NULL
FROM subscription_states
WHERE known_from < $until AND $until <= known_until
GROUP BY account_id
HAVING bool_and(coalesce(ends_at < $until, FALSE))
{% else %}
SELECT * FROM failures
{% endif %}
