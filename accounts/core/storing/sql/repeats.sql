-- The positions of rows that repeat another row's key in the same file, and give way to it.
{% import 'parts.sql' as p %}
{% set key = p.list_written(table, table.key) %}
SELECT file_row_number AS position
FROM read_parquet($path)
WHERE skipped IS NULL AND fault IS NULL
    {% if table.own_id %}AND {{ table.own_id }} IS NOT NULL{% endif %}
    AND hash({{ key }}) IN (SELECT hash FROM suspects)
QUALIFY row_number() OVER (
    PARTITION BY {{ key if table.repeats == 'last' else p.list_written(table, table.columns | map(attribute='name') | list) }}
    ORDER BY file_row_number DESC) > 1
