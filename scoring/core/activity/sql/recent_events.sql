-- Each account's latest tickets, notes, payments and orders: up to 12 of each kind, so that a
-- run of payments never hides a ticket.
WITH events AS (
    SELECT
        account_id, 'ticket' AS kind, created_at AS happened_at, priority AS status, text,
        CAST(NULL AS DOUBLE) AS amount, resolved_at AS closed_at
    FROM tickets
    UNION ALL
    SELECT account_id, 'note', written_at, NULL, text, NULL, NULL FROM notes
    UNION ALL
    SELECT account_id, 'payment', attempted_at, status, NULL, amount, NULL FROM payments
    UNION ALL
    SELECT account_id, 'order', min(ordered_at), NULL, max(order_id), sum(amount), max(delivered_at)
    FROM orders
    GROUP BY account_id, coalesce(order_id, CAST(ordered_at AS VARCHAR))
),

latest AS (
    SELECT
        account_id,
        max_by(
            struct_pack(kind, happened_at, status, text := left(text, 1000), amount, closed_at),
            happened_at, 12
        ) AS events
    FROM events
    WHERE happened_at < $until
    GROUP BY account_id, kind
)

SELECT account_id, flatten(list(events)) AS events FROM latest GROUP BY account_id
