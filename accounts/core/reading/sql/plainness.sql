-- For each field, the simplest spelling that all its values keep to.
{% import 'values.sql' as v %}
WITH {% include 'texts.sql' %}
SELECT count(*),
    {% for f in asked %}
    {% set text = 'text_' ~ f.slot %}
    CASE WHEN count({{ text }}) = 0 THEN '{{ 'iso' if f.kind == 'time' else 'whole' }}'
    {% if f.kind == 'time' %}
         WHEN bool_and(regexp_full_match({{ text }}, '{{ v.ISO }}')) THEN 'iso'
         WHEN bool_and(regexp_full_match({{ text }}, '{{ v.ISO_UTC }}')) THEN 'iso_utc'
         WHEN bool_and(regexp_full_match({{ text }}, '{{ v.UNIX }}')) THEN 'unix'
    {% else %}
         WHEN bool_and(regexp_full_match({{ text }}, '{{ v.WHOLE }}')) THEN 'whole'
         WHEN bool_and(regexp_full_match({{ text }}, '{{ v.PLAIN }}'))
          AND bool_or(NOT regexp_full_match({{ text }}, '-?(?:\d+|[1-9]\d{0,2}\.\d{3})')) THEN 'plain'
         {% if f.is_feature %}
         WHEN bool_or(NOT regexp_matches({{ text }}, '\d') OR regexp_matches({{ text }}, '\pL{4}')) THEN 'text'
         {% endif %}
    {% endif %}
         ELSE 'any' END,
    {% endfor %}
FROM texts
WHERE is_wanted OR is_wanted IS NULL
