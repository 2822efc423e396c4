-- Distinct counts as weekly moves, whose running sum is the count. A user (or kind of event) last
-- seen on day d counts in a W-day window from the next Monday until d + W or their next sighting:
-- +1 at the one and -1 at the other.
{% from "macros.sql" import day_no %}
WITH
{% for name, column in (("users", "user_id"), ("breadth", "event")) %}
{{ name }}_weeks AS (
    SELECT
        account_id, {{ column }} AS member, {{ day_no("occurred_at") }} // 7 + 1 AS week_no,
        {{ day_no("max(occurred_at)") }} AS day_no, sum(count) AS events
    FROM usage
    WHERE occurred_at >= $since AND occurred_at < $until AND count > 0 AND {{ column }} IS NOT NULL
    GROUP BY account_id, {{ column }}, {{ day_no("occurred_at") }} // 7 + 1
),

{{ name }}_sightings AS (
    SELECT
        account_id, week_no, day_no,
        lead(week_no) OVER (PARTITION BY account_id, member ORDER BY week_no) AS next_week_no
        {% if name == "users" %},
        sum(events) OVER (
            PARTITION BY account_id, member ORDER BY week_no
            RANGE BETWEEN 11 PRECEDING AND CURRENT ROW
        ) AS recent_events
        {% endif %}
    FROM {{ name }}_weeks
    JOIN usage_spans USING (account_id)
    WHERE week_no BETWEEN first_week_no AND last_week_no
),
{% endfor %}

-- A main user made a third or more, but not all, of the account's events in the 12 weeks to
-- their last sighting. They count as quiet from 14 days after it, until 90.
quiet_spells AS (
    SELECT
        s.account_id, (s.day_no + 14) // 7 + 1 AS from_week_no,
        least(s.next_week_no, (s.day_no + 90) // 7 + 1) AS until_week_no
    FROM users_sightings AS s
    JOIN (
        SELECT account_id, week_no, sum(events) OVER (
            PARTITION BY account_id ORDER BY week_no RANGE BETWEEN 11 PRECEDING AND CURRENT ROW
        ) AS recent_events
        FROM usage_weeks
    ) AS whole USING (account_id, week_no)
    WHERE coalesce(s.next_week_no > (s.day_no + 14) // 7 + 1, TRUE)
        AND 3 * s.recent_events >= whole.recent_events AND s.recent_events < whole.recent_events
),

moves AS (
    {% for name in ("users", "breadth") %}
    SELECT account_id, week_no, '{{ name }}_in' AS move FROM {{ name }}_sightings
    {% for days in (30, 90) %}
    UNION ALL
    SELECT account_id, least(next_week_no, (day_no + {{ days }}) // 7 + 1), '{{ name }}_out_{{ days }}'
    FROM {{ name }}_sightings
    {% endfor %}
    UNION ALL
    {% endfor %}
    SELECT account_id, from_week_no, 'quiet_in' FROM quiet_spells
    UNION ALL
    SELECT account_id, until_week_no, 'quiet_out' FROM quiet_spells
)

SELECT
    account_id, week_no
    {% for move in (
        "users_in", "users_out_30", "users_out_90", "breadth_in", "breadth_out_30",
        "breadth_out_90", "quiet_in", "quiet_out",
    ) %},
    count(*) FILTER (WHERE move = '{{ move }}') AS {{ move }}
    {% endfor %}
FROM moves
GROUP BY account_id, week_no
