-- Every customer as it stands today. A name or address on its bills serves until `accounts` has one.
WITH billed AS (
    {% if keys %}
    SELECT {{ 'coalesce(m.account_id, k.account_id)' if has_matches else 'account_id' }} AS account_id,
        arg_max(split_part(match_name, chr(31), 1), (file, rows, match_name)) AS name,
        arg_max(nullif(regexp_extract(match_email, '[^\x1f]+@[^\x1f]+'), ''), (file, rows, match_email)) AS email
    FROM (SELECT *, file_index AS file FROM read_parquet($keys, hive_partitioning = false) WHERE account_id IS NOT NULL) AS k
    {% if has_matches %}LEFT JOIN account_matches AS m ON m.key = k.account_id{% endif %}
    GROUP BY ALL
    {% else %}
    SELECT NULL::VARCHAR AS account_id, NULL::VARCHAR AS name, NULL::VARCHAR AS email WHERE false
    {% endif %}
),
wanted AS (
    SELECT account_id AS id,
        replace(coalesce(accounts.name, billed.name, ''), chr(0), '') AS name,
        replace(coalesce(accounts.email, billed.email, ''), chr(0), '') AS email,
        {% for name in ['owner', 'region', 'segment', 'parent_id', 'contact_name', 'phone', 'timezone'] %}
        coalesce({{ name }}, '') AS {{ name }},
        {% endfor %}
        created_at::DATE::VARCHAR AS created_at,
        do_not_call IS TRUE AS do_not_call_imported
    FROM accounts FULL JOIN billed USING (account_id)
)
SELECT {{ columns | join(', ') }} FROM wanted ORDER BY id
