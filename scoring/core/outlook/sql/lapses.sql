-- For each row, the first day from its Monday on when the customer has been silent for the horizon.
-- That day is inside the label's window exactly when the label is 1.
WITH days AS (
    SELECT
        account_id, day,
        lead(day, 1, DATE '9000-01-01') OVER (PARTITION BY account_id ORDER BY day) AS next_day
    FROM order_days
    WHERE orders > 0 AND day < $until
)

SELECT r.row_no, min(greatest(d.day + $horizon_days, CAST(r.week AS DATE))) AS left_at
FROM followed_rows AS r
JOIN days AS d ON d.account_id = r.account_id
    AND d.next_day >= CAST(r.week AS DATE) + $horizon_days
WHERE d.next_day > d.day + $horizon_days
GROUP BY r.row_no
