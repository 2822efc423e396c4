-- The analyst's way: every account-week joined to its last 90 days of events and tickets.
WITH states AS (
    SELECT *, lead(changed_at, 1, 'infinity') OVER (
        PARTITION BY subscription_id ORDER BY changed_at
    ) AS replaced_at
    FROM subscription_changes
),

population AS (
    SELECT
        account_id, week, sum(mrr) AS mrr, sum(seats) AS seats,
        date_diff('day', week, min(renews_at)) AS days_to_renewal
    FROM weeks
    JOIN states ON changed_at < week AND week <= replaced_at
    WHERE status IN ('active', 'past_due') AND ends_at IS NULL
    GROUP BY account_id, week
),

used AS (
    SELECT
        p.account_id, p.week,
        {% for days in (7, 30, 90) %}
        {% set recent %}FILTER (WHERE occurred_at >= p.week - INTERVAL {{ days }} DAY){% endset %}
        sum(count) {{ recent }} AS events_{{ days }}d,
        count(DISTINCT user_id) {{ recent }} AS users_{{ days }}d,
        count(DISTINCT CAST(occurred_at AS DATE)) {{ recent }} AS days_{{ days }}d,
        {% endfor %}
    FROM population AS p
    JOIN usage AS u ON u.account_id = p.account_id
        AND occurred_at >= p.week - INTERVAL 90 DAY AND occurred_at < p.week
    GROUP BY p.account_id, p.week
),

asked AS (
    SELECT
        p.account_id, p.week,
        {% for days in (7, 30, 90) %}
        count(*) FILTER (WHERE created_at >= p.week - INTERVAL {{ days }} DAY) AS tickets_{{ days }}d,
        {% endfor %}
    FROM population AS p
    JOIN tickets AS t ON t.account_id = p.account_id
        AND created_at >= p.week - INTERVAL 90 DAY AND created_at < p.week
    GROUP BY p.account_id, p.week
)

SELECT *, EXISTS (
    FROM subscription_changes AS c
    WHERE c.account_id = population.account_id AND c.status = 'cancelled'
        AND c.changed_at >= week AND c.changed_at < week + INTERVAL 30 DAY
) AS label
FROM population
LEFT JOIN used USING (account_id, week)
LEFT JOIN asked USING (account_id, week)
