-- One round of matching: keys from `accounts`, or from the other tables, to customers.
-- An id decides alone. Names, addresses and domains must all point to the same one customer.
INSERT INTO account_matches
WITH known AS (
    SELECT DISTINCT coalesce(m.account_id, c.key) AS account_id, kind, clue
    FROM key_clues AS c LEFT JOIN account_matches AS m USING (key)
    WHERE source IN ($deciding, 'accounts', 'subscriptions', 'payments')
        AND coalesce(m.account_id, c.key) IN (SELECT account_id FROM customer_keys)
),
sought AS (
    SELECT DISTINCT key, layout, kind, clue, kind LIKE '%id' AS is_id
    FROM key_clues
    WHERE may_match AND (source = 'accounts') = $in_accounts
        AND key NOT IN (SELECT key FROM customer_keys UNION ALL SELECT key FROM account_matches)
        -- Shoppers who share an employer's domain, or a name, are still different people.
        AND ($are_companies OR kind NOT IN ('domain', 'name'))
),
-- A clue that hundreds of customers share says nothing, and would only make the join large.
telling AS (FROM known QUALIFY count(*) OVER (PARTITION BY kind, clue) <= 20),
candidates AS (
    SELECT key, layout, account_id, kind, is_id
    FROM sought JOIN telling USING (kind, clue)
    QUALIFY is_id = bool_or(is_id) OVER (PARTITION BY key)
),
agreed AS (
    SELECT key, account_id, min(layout) AS layout, bool_or(is_id) AS is_id,
        count(DISTINCT kind) AS kinds, string_agg(DISTINCT kind, ', ' ORDER BY kind) AS how
    FROM candidates
    GROUP BY key, account_id
),
sole AS (
    SELECT agreed.*
    FROM agreed JOIN (SELECT key, count(DISTINCT kind) AS kinds FROM candidates GROUP BY key) USING (key, kinds)
    QUALIFY count(*) OVER (PARTITION BY key) = 1
)
SELECT key, account_id, how
FROM sole
-- Two records of one system are two accounts: only a clearly better one is matched.
QUALIFY NOT $in_accounts OR is_id OR count(*) OVER (
    PARTITION BY layout, account_id ORDER BY if(is_id, 9, kinds) DESC) = 1
