-- Usage from $since to $until, rolled up per user and week. `week_no` is the Monday after it.
{% from "macros.sql" import day_no %}
SELECT
    account_id, user_id, {{ day_no("occurred_at") }} // 7 + 1 AS week_no,
    {{ day_no("max(occurred_at)") }} AS day_no, sum(count) AS events
FROM usage
WHERE occurred_at >= $since AND occurred_at < $until AND count > 0 AND user_id IS NOT NULL
GROUP BY account_id, user_id, {{ day_no("occurred_at") }} // 7 + 1
