-- Each key with what is known of it, and whether it is a customer's own id or may be matched.
CREATE OR REPLACE TEMP TABLE key_clues AS
WITH keys AS (
    SELECT $layouts[file_index::BIGINT + 1] AS layout, $tables[file_index::BIGINT + 1] AS source,
        account_id AS key, match_id, match_subscription, match_email, match_name, max(file_index) AS turn
    FROM read_parquet($keys, hive_partitioning = false)
    GROUP BY ALL
),
native AS (
    SELECT DISTINCT layout FROM keys
    WHERE key IN (SELECT key FROM customer_keys) AND key IS DISTINCT FROM match_name
),
marked AS (
    -- A file that uses our own ids means them: its other ids are other people, however alike.
    SELECT *, layout NOT IN (FROM native) AS is_foreign,
        list_contains(string_split(concat_ws(chr(31), match_subscription, match_email, match_name,
            'subscription ' || match_subscription), chr(31)), key) AS is_clue
    FROM keys
),
listed AS (
    SELECT *, 'id' AS kind, unnest(list_concat(
        if(is_foreign OR source = $deciding, [key], []),
        if(starts_with(match_id, '{'),
           regexp_extract_all(match_id, '(?i)"' || $other_id || '"\s*:\s*"?([^",}]+)', 1),
           string_split(match_id, chr(31))))) AS clue
    FROM marked
    UNION ALL
    SELECT *, 'salesforce id', left(key, 15) FROM marked WHERE regexp_full_match(key, '001\w{12}(?:\w{3})?')
    UNION ALL
    SELECT *, 'subscription id', coalesce(match_subscription, CASE WHEN is_foreign AND regexp_matches(key, '\D') THEN key END)
    FROM marked
    UNION ALL
    SELECT *, 'address', unnest(string_split(lower(concat_ws(chr(31), match_email,
        CASE WHEN regexp_matches(key, '\w\.\pL{2,}$') THEN key END)), chr(31)))
    FROM marked
    UNION ALL
    SELECT *, 'name', regexp_replace(lower(strip_accents(unnest(string_split(
        coalesce(match_name, CASE WHEN is_foreign AND regexp_matches(key, '\pL') THEN key END), chr(31))))), '[^\pL\pN]+', '', 'g')
    FROM marked
),
split AS (
    FROM listed WHERE kind <> 'address'
    UNION ALL
    SELECT * REPLACE ('e-mail' AS kind) FROM listed WHERE kind = 'address' AND contains(clue, '@')
    UNION ALL
    SELECT * REPLACE ('domain' AS kind, regexp_replace(clue, '^.*@|^(?:https?://)?(?:www\.)?|[/?>].*$', '', 'g') AS clue)
    FROM listed WHERE kind = 'address'
)
SELECT key, source, layout, kind, clue,
    bool_or(is_foreign OR is_clue OR kind = 'salesforce id') AS may_match
FROM (
    FROM split
    -- A subscription that has moved belongs to the account that held it last.
    QUALIFY NOT (kind = 'subscription id' AND source = $deciding)
        OR turn = max(turn) OVER (PARTITION BY source, kind, clue)
)
WHERE clue <> '' AND NOT (kind = 'domain' AND (NOT contains(clue, '.') OR regexp_full_match(clue, $shared_domains)))
GROUP BY ALL
