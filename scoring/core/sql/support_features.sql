-- Tickets in the half year before each Monday. No tickets is zero tickets; a count is missing only
-- while the table itself is younger than the window. `lately` halves a ticket's weight in 3 weeks.
{% from "macros.sql" import days_between %}
WITH source AS (
    SELECT min(created_at) AS first_at, min(resolved_at) AS first_resolved_at FROM tickets
),

seen AS (
    SELECT
        w.row_no,
        {{ days_between("t.created_at", "w.week") }} AS age,
        coalesce(t.priority IN ('high', 'urgent') AND t.priority_from < w.week, FALSE) AS urgent,
        coalesce(t.resolved_at >= w.week, TRUE) AS still_open,
        {{ days_between("t.created_at", "least(t.resolved_at, w.week)") }} AS days_waited
    FROM wanted AS w
    JOIN tickets AS t ON t.account_id = w.account_id
        AND t.created_at >= w.week - 182 AND t.created_at < w.week
),

counted AS (
    SELECT
        row_no,
        {% for days in (7, 30, 90) %}
        count(*) FILTER (WHERE age <= {{ days }}) AS tickets_{{ days }}d,
        count(*) FILTER (WHERE age <= {{ days }} AND urgent) AS urgent_tickets_{{ days }}d,
        {% endfor %}
        count(*) FILTER (WHERE still_open) AS open_tickets,
        max(age) FILTER (WHERE still_open) AS oldest_open_days,
        max(age) FILTER (WHERE still_open AND urgent) AS oldest_urgent_days,
        max(days_waited) FILTER (WHERE age <= 30) AS longest_wait_days,
        sum(exp(-ln(2) / 21 * age)) AS tickets_lately,
        sum(exp(-ln(2) / 21 * age) * ln(1 + greatest(0, days_waited))) AS waiting_lately,
        min(age) AS days_since_ticket
    FROM seen
    GROUP BY row_no
)

SELECT
    w.row_no,
    {% for name in ("tickets", "urgent_tickets") %}
    {% for days in (7, 30, 90) %}
    CASE WHEN CAST(first_at AS DATE) <= w.week - {{ days }} THEN coalesce({{ name }}_{{ days }}d, 0) END
        AS {{ name }}_{{ days }}d,
    {% endfor %}
    {% endfor %}
    -- A table that has never shown a ticket resolved cannot say which are open.
    {% for name in ("open_tickets", "oldest_open_days", "oldest_urgent_days", "longest_wait_days", "waiting_lately") %}
    CASE WHEN first_resolved_at < w.week THEN coalesce({{ name }}, 0) END AS {{ name }},
    {% endfor %}
    coalesce(tickets_lately, 0) AS tickets_lately,
    coalesce(days_since_ticket, 182) AS days_since_ticket
FROM wanted AS w
CROSS JOIN source
LEFT JOIN counted USING (row_no)
WHERE first_at < w.week
