-- For each way in which a row can make no sense: how many do, and the account of one.
-- Dates are compared by whole days with one to spare, since systems keep different clocks.
{% macro before(this, that) %}CAST({{ this }} AS DATE) + 1 < CAST({{ that }} AS DATE){% endmacro %}
{% set times = {
    "subscription_changes": "changed_at", "subscriptions": "started_at", "orders": "ordered_at",
    "usage": "occurred_at", "tickets": "created_at", "payments": "attempted_at",
} %}
{% set checks = {
    "subscription_changes": {"have a price below zero": "mrr < 0"},
    "subscriptions": {
        "end before they start": before("least(ended_at, expires_at)", "started_at"),
        "have a notice dated after their end": before("ended_at", "notice_at"),
        "have a price below zero": "mrr < 0",
    },
    "orders": {"were delivered before they were ordered": before("delivered_at", "ordered_at")},
    "usage": {
        "are dated before the account's first subscription": before("occurred_at", "first_at"),
        "have a count below zero": '"count" < 0',
    },
    "tickets": {"were resolved before they were opened": before("resolved_at", "created_at")},
    "payments": {},
} %}
WITH starts AS (
    SELECT account_id, subscription_id, min(started_at) AS started_at
    FROM (
        SELECT account_id, subscription_id, started_at FROM subscriptions
        UNION ALL
        SELECT account_id, subscription_id, changed_at FROM subscription_changes
    ) AS moments
    GROUP BY account_id, subscription_id
),

firsts AS (SELECT account_id, min(started_at) AS first_at FROM starts GROUP BY account_id),

sign_ups AS (SELECT account_id, created_at AS signed_up_at FROM accounts),

named AS (
    SELECT
        account_id, started_at,
        -- As the import keys a row that names only a subscription.
        CASE WHEN regexp_matches(subscription_id, '\D') THEN '' ELSE 'subscription ' END
            || subscription_id AS key
    FROM starts
    WHERE subscription_id <> account_id
    QUALIFY row_number() OVER (PARTITION BY subscription_id ORDER BY started_at) = 1
)

SELECT
    'usage' AS source, 'are dated before the subscription that they name' AS problem,
    count(*) AS rows, (SELECT count(*) FROM usage) AS total, min(named.account_id) AS example
FROM keyed_usage JOIN named ON named.key = keyed_usage.account_id
WHERE {{ before("occurred_at", "started_at") }}
{% for table, time in times.items() if table in tables %}
{% set all = dict(checks[table], **{"are dated before the account signed up": before(time, "signed_up_at")}) %}
{% if table != "subscriptions" %}{% set all = dict(all, **{"are dated in the future": before("$today", time)}) %}{% endif %}
UNION ALL
SELECT
    '{{ table }}',
    unnest([{% for problem in all %}'{{ problem | replace("'", "''") }}', {% endfor %}]),
    unnest([{% for test in all.values() %}count(*) FILTER (WHERE {{ test }}), {% endfor %}]),
    count(*),
    unnest([{% for test in all.values() %}min(account_id) FILTER (WHERE {{ test }}), {% endfor %}])
FROM {{ table }} LEFT JOIN sign_ups USING (account_id) LEFT JOIN firsts USING (account_id)
{% endfor %}
