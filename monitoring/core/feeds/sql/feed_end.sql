-- The last moment before $until at which a table has a row of a customer.
SELECT max({{ moment }}) AS moment
FROM {{ table }}
WHERE {{ moment }} < $until AND account_id IN (SELECT account_id FROM feed_accounts)
