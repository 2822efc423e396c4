-- A table on the cluster, with the columns and defaults that an imported one has.
{% set types = {"VARCHAR": "STRING", "TIMESTAMP": "TIMESTAMP_NTZ", "DOUBLE": "DOUBLE"} %}
WITH typed AS (
    SELECT
        {% for column in table.columns %}
        {% if column.name not in given %}
        CAST(NULL AS {{ types[sql_types[column.kind]] }})
        {% elif column.kind == "word" %}
        {{ column.name }}_words.ours
        {% elif column.kind == "time" or sql_types[column.kind] == "DOUBLE" %}
        CAST({{ column.name }} AS {{ types[sql_types[column.kind]] }})
        {% else %}
        nullif(trim(CAST({{ column.name }} AS STRING)), '')
        {% endif %}
        AS {{ column.name }}{{ "," if not loop.last }}
        {% endfor %}
    FROM given_{{ table.name }} AS given
    {% for column in table.columns if column.kind == "word" and column.name in given %}
    LEFT JOIN {{ table.name }}_{{ column.name }}_words AS {{ column.name }}_words
        ON {{ column.name }}_words.theirs = given.{{ column.name }}
    {% endfor %}
)

{% set defaults = {
    "usage": {"count": "1"},
    "orders": {"amount": "quantity * unit_price"},
    "subscription_changes": {"subscription_id": "account_id"},
    "subscriptions": {"subscription_id": "concat(account_id, '@', started_at)"},
}.get(table.name, {}) %}
SELECT
    {% for column in table.columns %}
    {% if column.name in defaults %}coalesce({{ column.name }}, {{ defaults[column.name] }}) AS{% endif %}
    {{ column.name }}{{ "," if not loop.last }}
    {% endfor %}
    {% if table.name == "tickets" %}, created_at AS priority_from{% endif %}
    -- The cluster holds only today's values, so none of them is known for a past week.
    {% if wants_versions %}, TIMESTAMP_NTZ '8000-01-01 00:00:00' AS imported_at{% endif %}
FROM typed
WHERE account_id IS NOT NULL
    {% if "status" in table.columns | map(attribute="name") %}AND status IS DISTINCT FROM 'skip'{% endif %}
