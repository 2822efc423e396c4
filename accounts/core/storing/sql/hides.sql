-- The rows of older batches that a new batch replaces.
{% import 'parts.sql' as p %}
{% set own_id = table.own_id %}
INSERT INTO hidden
WITH older AS NOT MATERIALIZED (
    SELECT *, {{ p.per_file(tokens) }}::BIGINT AS token, file_row_number AS position,
        {{ '"%s"' % table.time if table.time else 'NULL::TIMESTAMP' }} AS moment
    FROM read_parquet($older)
),
newer AS NOT MATERIALIZED (FROM read_parquet($newer))
{% if likeness %},
-- Rows without an id are paired one for one, so two equal rows in one file stay two.
alike AS (
    SELECT {% for name in likeness %}{{ p.written(table, name) }} AS like_{{ loop.index }}, {% endfor %}
        count(*) AS rows, count(*) {% if own_id %}FILTER ({{ own_id }} IS NULL){% endif %} AS rows_without_id
    FROM newer
    GROUP BY ALL
)
{% endif %}
SELECT NULL::BIGINT AS token, NULL::BIGINT AS position, NULL::TIMESTAMP AS moment WHERE false
{% if by_key %}
UNION ALL
SELECT token, position, moment
FROM (
    SELECT token, position, moment, {% for name in table.key %}{{ p.written(table, name) }} AS key_{{ loop.index }}, {% endfor %}
    FROM older
    {% if key_is_dated %}WHERE "{{ table.time }}" BETWEEN $key_from AND $key_to{% endif %}
) AS o
SEMI JOIN (
    SELECT {% for name in table.key %}{{ p.written(table, name) }} AS key_{{ loop.index }}, {% endfor %}
    FROM newer
) AS n ON {% for name in table.key %}
    o.key_{{ loop.index }} {{ '=' if name == own_id or name in table.required else 'IS NOT DISTINCT FROM' }} n.key_{{ loop.index }}
    {{ 'AND' if not loop.last }}
{% endfor %}
{% endif %}
{% if likeness %}
{{ 'UNION' if by_key else 'UNION ALL' }}
SELECT token, position, moment
FROM (
    SELECT token, position, moment, {{ own_id ~ ' IS NOT NULL' if own_id else 'false' }} AS has_id,
        {{ 'line' if table.name == 'subscriptions' else 'position' }} AS place,
        {% for name in likeness %}{{ p.written(table, name) }} AS like_{{ loop.index }}, {% endfor %}
    FROM older
    WHERE "{{ table.time }}" BETWEEN $like_from AND $like_to
) AS o
JOIN alike AS n ON {% for name in likeness %}
    o.like_{{ loop.index }} IS NOT DISTINCT FROM n.like_{{ loop.index }} {{ 'AND' if not loop.last }}
{% endfor %}
QUALIFY row_number() OVER (
    PARTITION BY token, has_id {% for name in likeness %}, o.like_{{ loop.index }}{% endfor %} ORDER BY place
) <= if(has_id, rows_without_id, rows)
{% endif %}
