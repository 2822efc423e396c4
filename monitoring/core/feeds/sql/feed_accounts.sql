-- Everyone who has ever been a customer. Those of one region and segment share a `cell`.
SELECT
    account_id, region, segment, dense_rank() OVER (ORDER BY region, segment) AS cell,
    account_id IN (SELECT account_id FROM watched) AS is_current
FROM (SELECT DISTINCT account_id FROM {{ customers }}) AS customers
LEFT JOIN accounts USING (account_id)
