-- For each field, a value (if there is one) that speaks for or against each way of reading it.
{% import 'values.sql' as v %}
WITH {% include 'texts.sql' %},
parts AS (
    SELECT *,
        {% for f in asked %}
        {{ (v.split_time if f.kind == 'time' else v.split_number)('text_' ~ f.slot) }} AS parts_{{ f.slot }},
        {% endfor %}
    FROM texts
    WHERE is_wanted AND shape IS NULL
),
readings AS (
    SELECT *,
        {% for f in asked %}
        {% set p = 'parts_' ~ f.slot %}
        {% if f.kind == 'time' %}
        {'dmy': {{ v.ordered_day(p, 'dmy') }}, 'mdy': {{ v.ordered_day(p, 'mdy') }},
         'ymd': CASE WHEN {{ p }}.mark = '-' OR $year_first THEN {{ v.ordered_day(p, 'ymd') }} END}
        {% else %}
        {'.': {{ v.by_point(p) }}, ',': {{ v.by_comma(p) }}}
        {% endif %} AS as_{{ f.slot }},
        {% endfor %}
    FROM parts
)
SELECT
    {% for f in asked %}
    {% set ways = ['dmy', 'mdy', 'ymd'] if f.kind == 'time' else ['.', ','] %}
    {% set example %}min({'row': row_number, 'text': text_{{ f.slot }}}){% endset %}
    {% set readings %}{% for way in ways %}as_{{ f.slot }}."{{ way }}"{{ ', ' if not loop.last }}{% endfor %}{% endset %}
    {
        {% for way in ways %}
        'not {{ way }}': {{ example }} FILTER (as_{{ f.slot }}."{{ way }}" IS NULL AND coalesce({{ readings }}) IS NOT NULL),
        {% endfor %}
        'doubt': {{ example }} FILTER (least({{ readings }}) <> greatest({{ readings }})),
        'any': count(coalesce({{ readings }})) > 0,
        {% if f.kind != 'time' %}
        'unread': {{ example }} FILTER (text_{{ f.slot }} IS NOT NULL AND coalesce({{ readings }}) IS NULL),
        'fraction': {{ example }} FILTER (as_{{ f.slot }}."." % 1 <> 0 OR contains(parts_{{ f.slot }}.digits, ',')),
        'units': list(DISTINCT parts_{{ f.slot }}.before || parts_{{ f.slot }}.after),
        {% endif %}
    },
    {% endfor %}
FROM readings
