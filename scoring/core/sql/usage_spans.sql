-- For each wanted account that the usage table knows: the weeks to roll up, and its first use.
{% from "macros.sql" import day_no %}
WITH first_uses AS (
    SELECT account_id, min(occurred_at) AS first_at
    FROM usage
    WHERE occurred_at < $until AND count > 0
    GROUP BY account_id
)

SELECT
    account_id,
    {{ day_no("min(first_at)") }} AS first_day_no,
    {{ day_no("min(week)") }} // 7 - 25 AS first_week_no,
    {{ day_no("max(week)") }} // 7 AS last_week_no
FROM wanted
JOIN first_uses USING (account_id)
GROUP BY account_id
