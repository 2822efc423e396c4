-- How many subscriptions have been cancelled, and how many of those do not say whether by choice.
SELECT count(*) AS ends, count(*) - count(end_kind) AS blank
FROM (
    SELECT max(end_kind) AS end_kind
    FROM subscription_log
    WHERE status = 'cancelled'
    GROUP BY account_id, subscription_id
) AS ended
