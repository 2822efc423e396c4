-- For each key file, a hash of the accounts that its keys are read as.
SELECT file, sum(hash(key, m.account_id))
FROM (SELECT DISTINCT file_index AS file, account_id AS key FROM read_parquet($keys, hive_partitioning = false))
JOIN account_matches AS m USING (key)
WHERE key <> m.account_id
GROUP BY file
