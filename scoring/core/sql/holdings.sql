-- What each account had in force at 00:00 on each of `days`, by rows dated before then.
{% from "macros.sql" import among, never, next_renewal %}
WITH in_force AS (
    SELECT *, least(known_until, coalesce(ends_at, {{ never() }})) AS in_force_until
    FROM subscription_states
    WHERE status NOT IN ('trial', 'paused') AND {{ among(only) }}
),

summed AS (
    SELECT
        account_id, day,
        count(*) AS subscriptions,
        count(notice_at) AS under_notice,
        count_if(status = 'past_due') AS past_due,
        CASE WHEN count(mrr) = count(*) THEN sum(mrr) END AS mrr,
        CASE WHEN count(seats) = count(*) THEN sum(seats) END AS seats,
        sum(price) AS price,
        min(notice_at) AS notice_at,
        max(ends_at) AS ends_at,
        min(precedence) AS precedence
    FROM in_force
    JOIN days ON known_from < day AND day <= in_force_until
    GROUP BY account_id, day
)

SELECT
    summed.*, main.plan, main.term_months,
    CAST({{ next_renewal("main.renews_at", "main.term_months", "day") }} AS DATE) AS renews_on
FROM summed
JOIN subscription_states AS main USING (precedence)
