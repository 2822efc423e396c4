-- Usage rolled up per account and week. `week_no` is the Monday after the week, when it is first
-- known. A 30-day window is four weeks and the `tail` of a fifth, so each event is read once.
{% from "macros.sql" import day_no %}
WITH days AS (
    SELECT
        account_id, {{ day_no("occurred_at") }} AS day_no,
        {% for slot in range(source_slots) %}
        sum(count) FILTER (WHERE source = $source_{{ slot }}) AS source_{{ slot }},
        {% endfor %}
        {% for slot in range(event_slots) %}
        sum(count) FILTER (WHERE event = $event_{{ slot }}) AS event_{{ slot }},
        {% endfor %}
        sum(count) AS events
    FROM usage
    WHERE occurred_at >= $since AND occurred_at < $until AND count > 0
    GROUP BY account_id, {{ day_no("occurred_at") }}
)

SELECT
    account_id, day_no // 7 + 1 AS week_no,
    {% for slot in range(source_slots) %}sum(source_{{ slot }}) AS source_{{ slot }}, {% endfor %}
    {% for slot in range(event_slots) %}sum(event_{{ slot }}) AS event_{{ slot }}, {% endfor %}
    {% for days in (30, 90) %}
    sum(events) FILTER (WHERE day_no % 7 >= {{ 7 - days % 7 }}) AS events_tail_{{ days }},
    count(*) FILTER (WHERE day_no % 7 >= {{ 7 - days % 7 }}) AS active_days_tail_{{ days }},
    {% endfor %}
    sum(events) AS events,
    count(*) AS active_days,
    max(day_no) AS last_day_no
FROM days
GROUP BY account_id, day_no // 7 + 1
