-- A hash of each row's key. Sorting these finds repeats in far less memory than grouping keys.
{% import 'parts.sql' as p %}
SELECT hash({{ p.list_written(table, table.key) }}) AS hash
FROM read_parquet($path)
WHERE skipped IS NULL AND fault IS NULL
    {% if table.own_id %}AND {{ table.own_id }} IS NOT NULL{% endif %}
