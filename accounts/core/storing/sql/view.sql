-- One table as queries see it.
{% import 'parts.sql' as p %}
{% macro clock(name, group) -%}
{% if group.is_rezoned %}coalesce(timezone({{ quote(zone) }}, make_timestamptz(epoch_us({{ name }}_utc))), "{{ name }}")
{%- else %}"{{ name }}"{% endif %}
{%- endmacro %}
WITH stored AS NOT MATERIALIZED (
    {% for group in groups %}
    SELECT
        {% for column in table.columns %}
        {% if column.kind == 'time' %}{{ clock(column.name, group) }}
        {% elif column.name == 'subscription_id' and table.name == 'subscriptions' %}
            coalesce(subscription_id, account_id || '@' || {{ p.written(table, 'started_at') }})
            || if(line > 1, '#' || line, '')
        {% elif table.name == 'snapshots' and column.kind == 'flag' %}"{{ column.name }}"::INTEGER
        {% else %}"{{ column.name }}"{% endif %} AS "{{ column.name }}",
        {% endfor %}
        {% for name, value in group.features %}{{ value }} AS {{ name }}, {% endfor %}
        {% if table.name == 'tickets' %}
        greatest({{ clock('created_at', group) }}, {{ p.per_file(group.priority_from) }}::TIMESTAMP) AS priority_from,
        {% elif is_versioned %}
        {{ p.per_file(group.imported_at) }}::TIMESTAMP AS imported_at,
        {{ p.per_file(group.turns) }} AS turn,
        {% endif %}
    FROM read_parquet([{{ group.paths | join(', ') }}], hive_partitioning = false) AS file
    {% if group.hides %}
    ANTI JOIN (
        SELECT (list_position([{{ group.tokens | join(', ') }}], token) - 1)::BIGINT * {{ 2 ** 40 }} + position AS place
        FROM read_parquet([{{ group.hides | join(', ') }}], hive_partitioning = false)
    ) AS hidden ON hidden.place = file_index::BIGINT * {{ 2 ** 40 }} + file_row_number
    {% endif %}
    WHERE {{ 'account_id IS NOT NULL' if group.has_gaps else 'true' }}
    {% if group.cuts %}
        AND file."{{ table.time }}" NOT BETWEEN {{ p.per_file(group.cuts | map('first')) }} AND {{ p.per_file(group.cuts | map('last')) }}
    {% endif %}
    {{ 'UNION ALL' if not loop.last }}
    {% endfor %}
),
matched AS NOT MATERIALIZED (
    {% if has_matches and table.clues %}
    SELECT stored.* REPLACE (
        coalesce(own.account_id, stored.account_id) AS account_id
        {% if table.name == 'accounts' %}, coalesce(parent.account_id, parent_id) AS parent_id{% endif %})
        {% if table.name == 'accounts' %},
        own.key, own.key IS NULL AS is_own,
        -- How this row changes the number of the account's records that say not to call.
        CASE WHEN turn IN ({{ turns_with.do_not_call }}) THEN (do_not_call IS TRUE)::INT
            - lag((do_not_call IS TRUE)::INT, 1, 0) OVER (
                PARTITION BY stored.account_id, turn IN ({{ turns_with.do_not_call }}) ORDER BY turn)
        END AS refusals
        {% endif %}
    FROM stored
    LEFT JOIN account_matches AS own ON own.key = stored.account_id
    {% if table.name == 'accounts' %}LEFT JOIN account_matches AS parent ON parent.key = stored.parent_id{% endif %}
    {% else %}
    SELECT * {{ ', NULL AS key, true AS is_own' if table.name == 'accounts' }} FROM stored
    {% endif %}
),
converted AS NOT MATERIALIZED (
    {% if table.money and currency %}
    SELECT matched.* REPLACE (
        {% if needs_rates %}
        {% for column in table.columns if column.kind == 'money' %}
        {{ column.name }} * coalesce(rate, 1) AS {{ column.name }},
        {% endfor %}
        {% endif %}
        {{ quote(currency) }} AS currency)
    FROM matched
    {% if needs_rates %}
    -- Every other currency has a rate for all time, or the store would have refused to open.
    ASOF LEFT JOIN exchange_rates AS x ON x.currency = matched.currency
        AND x.valid_from <= {{ "TIMESTAMP '9999-01-01'" if table.name == 'subscriptions' else 'matched.' ~ table.time }}
    {% endif %}
    {% else %}
    FROM matched
    {% endif %}
)
{% if table.name == 'accounts' %}
-- A file changes only the columns that it has, and another system's record fills no column with a blank.
SELECT account_id,
    {% for column in table.columns[1:] %}
    {% if is_uniform %}"{{ column.name }}"
    {% elif column.name == 'do_not_call' and has_matches %}
    sum(refusals) OVER so_far > 0
    {% else %}
    (last_value(CASE WHEN turn IN ({{ turns_with[column.name] }}) AND (is_own OR "{{ column.name }}" IS NOT NULL)
                     THEN ["{{ column.name }}"] END IGNORE NULLS) OVER so_far)[1]
    {% endif %} AS "{{ column.name }}",
    {% endfor %}
    {{ 'imported_at' if wants_versions }}
FROM converted
WINDOW so_far AS (PARTITION BY account_id ORDER BY turn, is_own, key ROWS UNBOUNDED PRECEDING)
{% if has_matches or (not wants_versions and batch_count > 1) %}
QUALIFY row_number() OVER (
    PARTITION BY account_id {{ ', turn' if wants_versions }}
    ORDER BY turn DESC, is_own DESC, key DESC) = 1
{% endif %}
{% elif table.name == 'subscription_changes' %}
-- A blank is the account's only subscription, whose id other rows may give.
SELECT * REPLACE (coalesce(
    subscription_id,
    {% if mixes_ids %}
    CASE WHEN min(subscription_id) OVER account = max(subscription_id) OVER account
         THEN min(subscription_id) OVER account END,
    {% endif %}
    account_id) AS subscription_id)
FROM converted
WINDOW account AS (PARTITION BY account_id)
{% elif table.name == 'payments' and has_invoices %}
-- An invoice stands in for its payment only until the payment itself is imported.
FROM converted AS invoice
WHERE payment_id IS DISTINCT FROM invoice_id OR NOT EXISTS (
    FROM converted AS charge
    WHERE charge.invoice_id = invoice.invoice_id AND charge.payment_id IS DISTINCT FROM charge.invoice_id)
{% elif is_versioned %}
SELECT * EXCLUDE (turn) FROM converted
{% else %}
FROM converted
{% endif %}
