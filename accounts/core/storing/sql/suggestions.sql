-- For each unmatched key, the customers that share a clue with it or have a name much like its own.
WITH sought AS (SELECT DISTINCT key, kind, clue FROM key_clues WHERE key IN (SELECT unnest($sought))),
known AS (
    SELECT DISTINCT coalesce(m.account_id, c.key) AS account_id, kind, clue
    FROM key_clues AS c LEFT JOIN account_matches AS m USING (key)
    WHERE coalesce(m.account_id, c.key) IN (SELECT account_id FROM customer_keys)
),
scored AS (
    SELECT key, account_id, 'same ' || kind AS why, 1 AS likeness FROM sought JOIN known USING (kind, clue)
    UNION ALL
    SELECT key, account_id, 'similar name', jaro_winkler_similarity(sought.clue, known.clue, 0.88) AS likeness
    FROM (FROM sought WHERE kind = 'name') AS sought, (FROM known WHERE kind = 'name') AS known
    WHERE likeness >= 0.88 AND sought.clue <> known.clue
    UNION ALL
    SELECT key, account_id, 'same id but for case or leading zeros', 1
    FROM (SELECT unnest($sought) AS key) AS sought
    JOIN (SELECT DISTINCT account_id FROM customer_keys) ON ltrim(lower(key), '0') = ltrim(lower(account_id), '0')
)
SELECT key, account_id, string_agg(DISTINCT why, ', ' ORDER BY why)
FROM scored
GROUP BY key, account_id
QUALIFY row_number() OVER (PARTITION BY key ORDER BY sum(likeness) DESC, account_id) <= 3
ORDER BY key, sum(likeness) DESC, account_id
