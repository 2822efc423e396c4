-- Each customer's last order before $week.
SELECT account_id, max(day) AS day FROM order_days WHERE orders > 0 AND day < $week GROUP BY account_id
