-- For each text feature whose values are nearly all numbers, one that is not.
SELECT
    {% for f in fields %}
    CASE WHEN count(try_cast({{ f.name }} AS DOUBLE)) >= 0.9 * count({{ f.name }})
         THEN min({{ f.name }}) FILTER (try_cast({{ f.name }} AS DOUBLE) IS NULL) END,
    {% endfor %}
FROM read_parquet($path)
