-- A stored file without some keys. The rows keep their order.
{% set is_erased %}
(list_contains($keys, account_id) {% if 'alias' in columns %}OR list_contains($keys, alias){% endif %}) IS TRUE
{% endset %}
{% if blank %}
SELECT
    {% for name in columns %}
    CASE WHEN NOT is_erased {% if name == 'parent_id' %}AND NOT list_contains($keys, parent_id){% endif %}
         THEN "{{ name }}" END AS "{{ name }}",
    {% endfor %}
FROM (SELECT *, {{ is_erased }} AS is_erased FROM read_parquet($path, hive_partitioning = false))
{% else %}
FROM read_parquet($path, hive_partitioning = false) WHERE NOT {{ is_erased }}
{% endif %}
