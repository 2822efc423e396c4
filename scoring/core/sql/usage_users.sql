-- Distinct users per account from `week_no` until `next_week_no`, as running sums of moves. A user
-- seen on day d counts in a W-day window from the next Monday until d + W: +1 when they are first
-- seen, or seen again after dropping out, and -1 when they drop out.
{% macro drops_out(day, days) %}(({{ day }} + {{ days }}) // 7 + 1){% endmacro %}
WITH sightings AS MATERIALIZED (
    SELECT
        account_no, user_id, week_no, day_no,
        lag(day_no, 1, 0) OVER by_user AS day_before,
        lead(week_no, 1, 9999999) OVER by_user AS next_week_no,
        events
        {% for back in (1, 2, 3) %}
        + CASE WHEN lag(week_no, {{ back }}) OVER by_user > week_no - 4
            THEN lag(events, {{ back }}) OVER by_user ELSE 0 END
        {% endfor %}
        AS events_4w,
        lag(week_no, 2) OVER by_user > week_no - 4 AS regular
    FROM usage_sightings
    JOIN usage_accounts USING (account_id)
    WHERE week_no BETWEEN first_week_no + 9 AND last_week_no
    WINDOW by_user AS (PARTITION BY account_no, user_id ORDER BY week_no)
),

-- A main user was active in three of the four weeks to their last sighting, and made a third or
-- more, but not all, of the account's events then. They are quiet from 14 days after it until 90.
quiet_spells AS (
    SELECT
        s.account_no, {{ drops_out("s.day_no", 14) }} AS from_week_no,
        least(s.next_week_no, {{ drops_out("s.day_no", 90) }}) AS until_week_no
    FROM sightings AS s
    JOIN usage_recent AS w ON w.account_no = s.account_no
        AND w.week_no BETWEEN s.week_no - 3 AND s.week_no
    WHERE s.regular AND s.next_week_no > {{ drops_out("s.day_no", 14) }}
    GROUP BY s.account_no, s.user_id, s.day_no, s.next_week_no, s.events_4w
    HAVING 3 * s.events_4w >= sum(w.events) AND s.events_4w < sum(w.events)
),

-- Any user is absent from 14 days after a sighting until 70, and takes away their last four weeks.
absences AS (
    SELECT
        account_no, CAST(floor(events_4w) AS BIGINT) AS events_4w,
        {{ drops_out("day_no", 14) }} AS from_week_no,
        least(next_week_no, {{ drops_out("day_no", 70) }}) AS until_week_no
    FROM sightings
    WHERE next_week_no > {{ drops_out("day_no", 14) }}
),

moves AS (
    SELECT
        account_no, week_no, 1 AS seen,
        {% for days in (30, 90) %}
        CASE WHEN {{ drops_out("day_before", days) }} <= week_no THEN 1 ELSE 0 END AS move_{{ days }},
        {% endfor %}
        0 AS quiet, 0 AS lost
    FROM sightings
    {% for days in (30, 90) %}
    UNION ALL
    SELECT
        account_no, {{ drops_out("day_no", days) }}, 0,
        {{ -1 if days == 30 else 0 }}, {{ -1 if days == 90 else 0 }}, 0, 0
    FROM sightings
    WHERE {{ drops_out("day_no", days) }} <= next_week_no
    {% endfor %}
    UNION ALL SELECT account_no, from_week_no, 0, 0, 0, 1, 0 FROM quiet_spells
    UNION ALL SELECT account_no, until_week_no, 0, 0, 0, -1, 0 FROM quiet_spells
    UNION ALL SELECT account_no, from_week_no, 0, 0, 0, 0, events_4w FROM absences
    UNION ALL SELECT account_no, until_week_no, 0, 0, 0, 0, -events_4w FROM absences
)

SELECT
    account_no, week_no,
    lead(week_no, 1, 9999999) OVER (PARTITION BY account_no ORDER BY week_no) AS next_week_no,
    CAST(sum(seen) AS INTEGER) AS seen,
    sum(CAST(sum(move_30) AS INTEGER)) OVER in_order AS users_30d,
    sum(CAST(sum(move_90) AS INTEGER)) OVER in_order AS users_90d,
    sum(CAST(sum(quiet) AS INTEGER)) OVER in_order AS main_users_quiet,
    sum(CAST(sum(lost) AS BIGINT)) OVER in_order AS absent_users_events
FROM moves
GROUP BY account_no, week_no
WINDOW in_order AS (
    PARTITION BY account_no ORDER BY week_no ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW
)
