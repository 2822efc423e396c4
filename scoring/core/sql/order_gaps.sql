-- How often each number of days passed between two orders of a customer who was then a regular.
WITH gaps AS (
    SELECT day, gap_days, lag(gap_days) OVER (PARTITION BY account_id ORDER BY day) AS gap_before
    FROM order_days
    WHERE orders > 0
)

SELECT gap_days, count(*) AS gaps
FROM gaps
WHERE gap_before < 60 AND day < $until
GROUP BY gap_days
ORDER BY gap_days
