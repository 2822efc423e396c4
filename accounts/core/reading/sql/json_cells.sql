-- Each line's values as text. JSON's 1.234 has a decimal point, which a fourth digit makes plain.
SELECT
    {% for is_fraction in has_fractions %}
    {% if is_fraction %}regexp_replace(cells[{{ loop.index }}], '^(-?\d+\.\d{3})$', '\10')
    {% else %}cells[{{ loop.index }}]{% endif %} AS c{{ loop.index0 }},
    {% endfor %}
FROM (
    SELECT json_extract_string(json, [{{ pointers | join(', ') }}]) AS cells
    FROM read_json_objects({{ path_text }}, format = 'newline_delimited', compression = 'uncompressed',
                           maximum_object_size = {{ max_line }}, hive_partitioning = false)
)
