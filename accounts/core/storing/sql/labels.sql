-- The name and address that came with each key, for a person who must recognise it.
SELECT account_id, replace(concat_ws(', ', nullif(max(match_name), account_id), nullif(max(match_email), account_id)), chr(31), ', ')
FROM read_parquet($keys, hive_partitioning = false)
WHERE account_id IN (SELECT unnest($sought))
GROUP BY account_id
