-- For each field, the simplest spelling that all its values keep to, and a value (if there is one)
-- that speaks for or against each way of reading it. Values of one shape speak with one voice.
{% import 'values.sql' as v %}
WITH {% include 'texts.sql' %},
shapes AS (
    SELECT slot, is_time, min({'row': row_number, 'text': text}) AS example, count(*) AS cells
    FROM (
        SELECT row_number,
            unnest([{% for f in asked %}{{ f.slot }}, {% endfor %}]) AS slot,
            unnest([{% for f in asked %}{{ f.kind == 'time' }}, {% endfor %}]) AS is_time,
            unnest([{% for f in asked %}text_{{ f.slot }}, {% endfor %}]) AS text
        FROM texts
        WHERE is_wanted AND shape IS NULL
    )
    WHERE text IS NOT NULL
    GROUP BY slot, is_time,
        translate(text, if(is_time, '023456789', '23456789'), if(is_time, '111111111', '11111111')),
        CASE WHEN is_time THEN regexp_extract(text, '^\D*\d\d?[-/. ]+\d\d?[-/. ]+\d\d+') END
)
{% if not in_full %}
SELECT slot,
    CASE WHEN is_time THEN
        CASE WHEN bool_and(regexp_full_match(example.text, '{{ v.ISO }}')) THEN 'iso'
             WHEN bool_and(regexp_full_match(example.text, '{{ v.ISO_UTC }}')) THEN 'iso_utc'
             WHEN bool_and(regexp_full_match(example.text, '{{ v.UNIX }}')) THEN 'unix' ELSE 'any' END
        WHEN bool_and(regexp_full_match(example.text, '{{ v.WHOLE }}')) THEN 'whole'
        WHEN bool_and(regexp_full_match(example.text, '{{ v.PLAIN }}'))
         AND bool_or(NOT regexp_full_match(example.text, '-?(?:\d+|[1-9]\d{0,2}\.\d{3})')) THEN 'plain'
        WHEN bool_or(NOT regexp_matches(example.text, '\d') OR regexp_matches(example.text, '\pL{4}')) THEN 'words'
        ELSE 'any' END
FROM shapes
GROUP BY slot, is_time
{% else %},
parts AS (
    SELECT *, CASE WHEN is_time THEN {{ v.split_time('example.text') }} END AS t,
        CASE WHEN NOT is_time THEN {{ v.split_number('example.text') }} END AS n
    FROM shapes
),
readings AS (
    SELECT *, epoch({{ v.ordered_day('t', 'dmy') }}) AS dmy, epoch({{ v.ordered_day('t', 'mdy') }}) AS mdy,
        CASE WHEN t.mark = '-' OR $year_first THEN epoch({{ v.ordered_day('t', 'ymd') }}) END AS ymd,
        {{ v.by_point('n') }} AS ".", {{ v.by_comma('n') }} AS ","
    FROM parts
)
{% set all = 'dmy, mdy, ymd, ".", ","' %}
SELECT slot, {
    {% for way in ['dmy', 'mdy', 'ymd', '.', ','] %}
    'not {{ way }}': min(example) FILTER ("{{ way }}" IS NULL AND coalesce({{ all }}) IS NOT NULL),
    {% endfor %}
    'doubt': min(example) FILTER (least({{ all }}) <> greatest({{ all }})),
    'any': count(coalesce({{ all }})) > 0,
    'unread': min(example) FILTER (coalesce({{ all }}) IS NULL),
    'fraction': bool_or("." % 1 <> 0 OR contains(n.digits, ',')),
    'units': list(DISTINCT n.before || n.after ORDER BY n.before || n.after),
    'commonest': arg_max(example.text, cells)
}
FROM readings
GROUP BY slot
{% endif %}
