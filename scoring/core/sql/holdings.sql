-- What each account had in force at 00:00 on each of `days`, by rows dated before then.
{% from "macros.sql" import never, next_renewal %}
WITH in_force AS (
    SELECT
        s.*, d.day,
        -- The account's main subscription is the one that would keep it longest, then the dearest.
        row_number() OVER (
            PARTITION BY s.account_id, d.day
            ORDER BY s.notice_at IS NOT NULL, coalesce(s.ends_at, {{ never() }}) DESC,
                s.mrr DESC NULLS LAST, s.paid_from, s.subscription_id
        ) = 1 AS main
    FROM subscription_states AS s
    JOIN days AS d ON s.known_from < d.day AND d.day <= s.known_until
    WHERE s.status NOT IN ('trial', 'paused') AND coalesce(s.ends_at, {{ never() }}) >= d.day
),

summed AS (
    SELECT
        account_id, day,
        count(*) AS subscriptions,
        count(notice_at) AS under_notice,
        count(*) FILTER (WHERE status = 'past_due') AS past_due,
        CASE WHEN count(mrr) = count(*) THEN sum(mrr) END AS mrr,
        CASE WHEN count(seats) = count(*) THEN sum(seats) END AS seats,
        sum(price) AS price,
        max(plan) FILTER (WHERE main) AS plan,
        max(term_months) FILTER (WHERE main) AS term_months,
        max(renews_at) FILTER (WHERE main) AS renews_at,
        min(notice_at) AS notice_at,
        max(ends_at) AS ends_at
    FROM in_force
    GROUP BY account_id, day
)

SELECT
    account_id, day, subscriptions, under_notice, past_due, mrr, seats, price, plan, term_months,
    notice_at, ends_at,
    CAST({{ next_renewal("renews_at", "term_months", "day") }} AS DATE) AS renews_on
FROM summed
