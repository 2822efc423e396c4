-- Each alias with the account at the end of its chain. Keys that name each other share the least.
CREATE OR REPLACE TEMP TABLE account_matches AS
WITH RECURSIVE links AS MATERIALIZED ({{ aliases }}),
chains AS (
    SELECT alias AS key, account_id, [alias] AS seen FROM links
    UNION ALL
    SELECT key, links.account_id, list_append(seen, chains.account_id)
    FROM chains JOIN links ON links.alias = chains.account_id
    WHERE NOT list_contains(seen, chains.account_id)
)
SELECT key,
    arg_max(if(list_contains(seen, account_id), list_min(seen[list_position(seen, account_id):]), account_id), len(seen)) AS account_id,
    'alias' AS how
FROM chains
GROUP BY key
