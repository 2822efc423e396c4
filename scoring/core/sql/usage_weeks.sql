-- Usage from $since to $until, rolled up per account and week, so that each event is read once.
-- `week_no` is the Monday after the week, when it is first known. A 30-day window is four weeks
-- and the tail of a fifth. Active days and kinds of event are sets, kept as bits.
{% from "macros.sql" import day_no %}
WITH events AS (
    SELECT
        u.account_id, u.count, u.source, k.slot, coalesce(k.bit, 0) AS kind_bit,
        {{ day_no("u.occurred_at") }} // 7 + 1 AS week_no,
        {{ day_no("u.occurred_at") }} % 7 AS weekday,
        u.user_id IS NOT NULL AS names_user
    FROM usage AS u
    LEFT JOIN event_kinds AS k ON k.event = u.event
    WHERE u.occurred_at >= $since AND u.occurred_at < $until AND u.count > 0
)

SELECT
    account_id, week_no,
    {% for slot in range(source_slots) %}
    sum(CASE WHEN source = $source_{{ slot }} THEN count ELSE 0 END) AS source_{{ slot }},
    {% endfor %}
    {% for slot in range(event_slots) %}
    sum(CASE WHEN slot = {{ slot }} THEN count ELSE 0 END) AS event_{{ slot }},
    {% endfor %}
    {% for days in (30, 90) %}
    sum(CASE WHEN weekday >= {{ 7 - days % 7 }} THEN count ELSE 0 END) AS events_tail_{{ days }},
    bit_or(CASE WHEN weekday >= {{ 7 - days % 7 }} THEN kind_bit ELSE 0 END) AS kinds_tail_{{ days }},
    {% endfor %}
    sum(count) AS events,
    bit_or(kind_bit) AS kinds,
    bit_or(1 << CAST(weekday AS INTEGER)) AS weekdays,
    min(weekday) AS first_weekday,
    max(weekday) AS last_weekday,
    bool_or(names_user) AS names_users
FROM events
GROUP BY account_id, week_no
