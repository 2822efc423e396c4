-- Every key of the deciding table, and every account that an alias turns one into.
CREATE OR REPLACE TEMP TABLE customer_keys AS
SELECT DISTINCT unnest([k.key, coalesce(m.account_id, k.key)]) AS key, coalesce(m.account_id, k.key) AS account_id
FROM (SELECT DISTINCT account_id AS key FROM read_parquet($customers, hive_partitioning = false)) AS k
LEFT JOIN account_matches AS m USING (key)
