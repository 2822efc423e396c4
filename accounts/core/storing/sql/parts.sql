{# A column as it was written, so that comparing rows never depends on the time zone setting. #}
{% macro written(table, name) -%}
{% if name in table.times %}coalesce({{ name }}_utc, "{{ name }}"){% else %}"{{ name }}"{% endif %}
{%- endmacro %}

{% macro list_written(table, names) -%}
{% for name in names %}{{ written(table, name) }}{{ ', ' if not loop.last }}{% endfor %}
{%- endmacro %}

{# What is true of each file that is being read, for the row at hand. #}
{% macro per_file(values) -%}
[{{ values | join(', ') }}][file_index::BIGINT + 1]
{%- endmacro %}
