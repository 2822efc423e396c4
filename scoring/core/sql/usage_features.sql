-- Usage features from running sums over one row per account and week. A window that reaches back
-- before the account's first use is missing, not low.
{% from "macros.sql" import day_no %}
{% macro last(weeks) %}(
    PARTITION BY account_id ORDER BY week_no ROWS BETWEEN {{ weeks - 1 }} PRECEDING AND CURRENT ROW
){% endmacro %}
{% macro after(days, value) %}CASE WHEN history_days >= {{ days }} THEN {{ value }} END{% endmacro %}
WITH grid AS (
    SELECT
        s.account_id, c.week_no, c.week_no * 7 - s.first_day_no AS history_days,
        c.week_no - s.first_week_no AS step,
        CASE WHEN c.week_no * 7 - s.first_day_no >= 7 THEN 1 ELSE 0 END AS whole_week
    FROM usage_spans AS s
    JOIN calendar AS c ON c.week_no BETWEEN s.first_week_no AND s.last_week_no
),

running AS (
    SELECT
        account_id, week_no, history_days,
        {% for name in ("events", "active_days") %}
        coalesce({{ name }}, 0) AS {{ name }}_7d,
        {% for days in (30, 90) %}
        coalesce(sum({{ name }}) OVER {{ last(days // 7) }}, 0)
            + coalesce(lag({{ name }}_tail_{{ days }}, {{ days // 7 }}) OVER in_order, 0)
            AS {{ name }}_{{ days }}d,
        {% endfor %}
        {% endfor %}
        {% for name in ("users", "breadth") %}
        coalesce({{ name }}_in, 0) AS {{ name }}_7d,
        {% for days in (30, 90) %}
        coalesce(sum({{ name }}_in - {{ name }}_out_{{ days }}) OVER so_far, 0)
            AS {{ name }}_{{ days }}d,
        {% endfor %}
        {% endfor %}
        coalesce(sum(quiet_in - quiet_out) OVER so_far, 0) AS main_users_quiet,
        coalesce(week_no * 7 - max(last_day_no) OVER {{ last(26) }}, least(history_days, 182))
            AS days_since_use,
        coalesce(sum(events) OVER {{ last(4) }}, 0) AS events_28d,
        {% for slot in range(source_slots) %}
        coalesce(sum(source_{{ slot }}) OVER {{ last(4) }}, 0) AS source_{{ slot }}_now,
        coalesce(sum(source_{{ slot }}) OVER {{ last(16) }}, 0) AS source_{{ slot }}_16w,
        {% endfor %}
        {% for slot in range(event_slots) %}
        coalesce(sum(event_{{ slot }}) OVER {{ last(4) }}, 0) AS event_{{ slot }}_now,
        {% endfor %}
        -- Events a week over the last 26 whole weeks: plainly, and halving a week's weight every
        -- 2 or 6 weeks.
        least(26, history_days // 7) AS whole_weeks,
        coalesce(sum(events * whole_week) OVER {{ last(26) }}, 0) AS events_26w
        {% for life in (2, 6) %},
        coalesce(sum(events * whole_week * power(2, step / {{ life }})) OVER {{ last(26) }}, 0)
            / power(2, step / {{ life }}) AS events_decayed_{{ life }}
        {% endfor %}
    FROM grid
    LEFT JOIN usage_weeks USING (account_id, week_no)
    LEFT JOIN usage_moves USING (account_id, week_no)
    WINDOW
        in_order AS (PARTITION BY account_id ORDER BY week_no),
        so_far AS (
            PARTITION BY account_id ORDER BY week_no ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW
        )
),

compared AS (
    SELECT
        *,
        events_26w / nullif(whole_weeks, 0) AS usual_weekly_events
        {% for name in ("events", "active_days", "users", "breadth") %},
        lag({{ name }}_30d, 8) OVER (PARTITION BY account_id ORDER BY week_no) AS {{ name }}_before
        {% endfor %}
    FROM running
),

-- Counts of users, or of kinds of event, are missing until the table names any.
named AS (
    SELECT
        {{ day_no("min(occurred_at) FILTER (WHERE user_id IS NOT NULL)") }} AS users_day_no,
        {{ day_no("min(occurred_at) FILTER (WHERE event IS NOT NULL)") }} AS breadth_day_no
    FROM usage
    WHERE occurred_at < $until AND count > 0
)

SELECT
    w.row_no,
    {% for name in ("events", "active_days", "users", "breadth") %}
    {% set history %}
        {% if name in ("users", "breadth") %}
        least(history_days, coalesce(week_no * 7 - {{ name }}_day_no, 0))
        {% else %}history_days{% endif %}
    {% endset %}
    {% for days in (7, 30, 90) %}
    CASE WHEN {{ history }} >= {{ days }} THEN {{ name }}_{{ days }}d END AS {{ name }}_{{ days }}d,
    {% endfor %}
    CASE WHEN {{ history }} >= 86 THEN {{ name }}_before END AS {{ name }}_before,
    CASE WHEN {{ history }} >= 86 THEN ({{ name }}_30d + 1) / ({{ name }}_before + 1) END
        AS {{ name }}_change,
    {% endfor %}
    CASE WHEN users_day_no < week_no * 7 THEN {{ after(28, "main_users_quiet") }} END
        AS main_users_quiet,
    {% for slot in range(source_slots) %}
    {{ after(28, "source_%d_now" % slot) }} AS source_{{ slot }}_now,
    CASE WHEN history_days >= 112 THEN (source_{{ slot }}_16w - source_{{ slot }}_now) / 3 END
        AS source_{{ slot }}_usual,
    CASE WHEN history_days >= 112 THEN
        (source_{{ slot }}_now + 1) / ((source_{{ slot }}_16w - source_{{ slot }}_now) / 3 + 1)
    END AS source_{{ slot }}_change,
    {% endfor %}
    {% for slot in range(event_slots) %}
    {{ after(28, "event_%d_now / nullif(events_28d, 0)" % slot) }} AS event_{{ slot }}_share,
    {% endfor %}
    {{ after(28, "events_28d") }} AS events_28d,
    {{ after(56, "usual_weekly_events") }} AS usual_weekly_events,
    {% for life in (2, 6) %}
    CASE WHEN history_days >= 56 THEN
        (events_decayed_{{ life }} * (1 - power(2, -1 / {{ life }}))
            / (1 - power(2, -whole_weeks / {{ life }})) + 1) / (usual_weekly_events + 1)
    END AS events_trend_{{ life }}w,
    {% endfor %}
    days_since_use
FROM wanted AS w
JOIN compared AS c ON c.account_id = w.account_id AND c.week_no = {{ day_no("w.week") }} // 7
CROSS JOIN named
WHERE history_days > 0
