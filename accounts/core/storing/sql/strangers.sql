-- Whether any key is left that clues could match. Most stores use one set of ids throughout.
SELECT 1
FROM (
    SELECT $layouts[file_index::BIGINT + 1] AS layout, k.*, c.key IS NOT NULL AS is_customer,
        m.key IS NOT NULL AS is_alias
    FROM read_parquet($keys, hive_partitioning = false) AS k
    LEFT JOIN customer_keys AS c ON c.key = k.account_id
    LEFT JOIN account_matches AS m ON m.key = k.account_id
)
GROUP BY layout
HAVING bool_or(NOT is_customer AND NOT is_alias) AND (
    NOT bool_or(is_customer)
    OR bool_or(NOT is_customer AND (starts_with(account_id, '001') OR starts_with(account_id, 'subscription ')
        OR contains(concat(match_subscription, match_email, match_name), account_id))))
LIMIT 1
