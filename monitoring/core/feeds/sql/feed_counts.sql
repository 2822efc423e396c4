-- One table's rows and active accounts per source, cell and day; a row of no customer has no cell.
-- The rows without a day sum each current customer's active days, and their squares.
WITH days AS (
    SELECT account_id, source, cell, is_current, day, row_count
    FROM (
        SELECT
            account_id, {{ "source" if table == "usage" else "''" }} AS source,
            CAST({{ moment }} AS DATE) AS day, count(*) AS row_count
        FROM {{ table }}
        WHERE {{ moment }} >= $since AND {{ moment }} < $until
            {{ "AND count > 0" if table == "usage" }}
        GROUP BY 1, 2, 3
    ) AS counted
    LEFT JOIN feed_accounts USING (account_id)
)

SELECT source, cell, day, sum(row_count) AS row_count, count(*) AS active, 0 AS squares
FROM days
GROUP BY source, cell, day
UNION ALL
SELECT source, cell, NULL, 0, sum(active), sum(active * active)
FROM (
    SELECT source, cell, count(*) AS active
    FROM days
    WHERE is_current
    GROUP BY account_id, source, cell
) AS by_account
GROUP BY source, cell
