-- The whole company's recent use against its own half year, for each wanted Monday: under 1 in a
-- holiday. A week's use is summed through square roots, so that one huge account does not set it.
{% from "macros.sql" import day_no %}
WITH weeks AS (
    SELECT week_no, power(sum(sqrt(events)), 2) / count(*) AS level
    FROM usage_weeks
    WHERE week_no >= $first_week_no
    GROUP BY week_no
    -- A handful of accounts would be their own season.
    HAVING count(*) >= 10
),

aged AS (
    SELECT m.week_no, m.week_no - w.week_no AS age, w.level
    FROM (SELECT DISTINCT {{ day_no("week") }} // 7 AS week_no FROM wanted) AS m
    JOIN weeks AS w ON w.week_no BETWEEN m.week_no - 25 AND m.week_no
)

SELECT
    week_no,
    {% for life in (2, 6) %}
    sum(level * power(2, -age / {{ life }})) / sum(power(2, -age / {{ life }})) / avg(level)
        AS season_{{ life }}w,
    {% endfor %}
    avg(level) FILTER (WHERE age = 0) / avg(level) AS season_7d,
    avg(level) FILTER (WHERE age < 4) / avg(level) AS season_28d
FROM aged
GROUP BY week_no
