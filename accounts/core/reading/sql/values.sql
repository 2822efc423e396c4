{# How one cell's text becomes a value. Each macro gives NULL for text that it cannot read. #}

{% macro strip(cell) -%}
CASE WHEN {{ cell }} >= '!' AND {{ cell }} < '~' 
      {%- for space in [32, 9, 10, 13, 160, 8203] %} AND NOT ends_with({{ cell }}, chr({{ space }})){% endfor %}
     THEN {{ cell }}
     ELSE nullif(trim({{ cell }}, e' \t\r\n' || chr(160) || chr(8239) || chr(8203) || chr(65279)), '') END
{%- endmacro %}

{% macro unless_blank(text) -%}
CASE WHEN {{ text }} >= '1' AND {{ text }} < ':' THEN {{ text }}
     WHEN NOT regexp_full_match({{ text }}, '(?i)null|\(null\)|none|nan|nat|#?n/?a|\\N|[-–—]+|0000-00-00[ 0:]*')
     THEN {{ text }} END
{%- endmacro %}

{# Spreadsheets guard an id as ="007" or '007, and data frames write 17850 as 17850.0. #}
{% macro unwrap_id(text) -%}
CASE WHEN {{ text }} IN ('NULL', 'null', '\N', '#N/A', 'NaN') THEN NULL
     WHEN {{ text }} < '0' OR starts_with({{ text }}, '=') OR ends_with({{ text }}, '0') AND contains({{ text }}, '.')
     THEN nullif(regexp_replace({{ text }}, '^(?:="(.*)"|''(\d+)|(\d+)\.0)$', '\1\2\3'), '')
     ELSE {{ text }} END
{%- endmacro %}

{% macro fold_word(text) -%}
regexp_replace(rtrim(lower({{ text }}), '.'), '[ _-]+', ' ', 'g')
{%- endmacro %}

{# Times #}

{% set ISO = '\\d{4}-\\d\\d-\\d\\d(?:[ T]\\d\\d:\\d\\d(?::\\d\\d(?:\\.\\d+)?)?)?' %}
{% set ISO_UTC = '\\d{4}-\\d\\d-\\d\\d[ T]\\d\\d:\\d\\d:\\d\\d(?:\\.\\d+)?(?:Z|\\+00(?::00)?)' %}
{% set UNIX = '[1-9]\\d{8,9}(?:\\.\\d+)?|[1-9]\\d{11,12}|[1-9]\\d{14,15}' %}

{% macro split_time(text) -%}
regexp_extract(
    regexp_replace(
        regexp_replace(lower({{ text }}), '[\s\x{a0}\x{202f}]+', ' ', 'g'),
        '^((?:19|20)\d\d)(\d\d)(\d\d)(?:t?(\d\d)(\d\d)(\d\d))?(z?)$', '\1-\2-\3 \4:\5:\6\7'),
    '^''?(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?'
    || '(\d{1,4}|\pL{3,10})(?:st|nd|rd|th|er)?([-/.年]|\.? de |\.? )'
    || '(\d{1,2}|\pL{3,10})(?:st|nd|rd|th)?(?:[-/.月]|\.? de |[.,]? |, )(\d{4}|\d{1,2})[.日]?'
    || '(?: ::|(?:t|,? |,? at | - )(\d{1,2})(?:[:.h](\d\d))?(?:[:.](\d\d(?:[.,]\d+)?))? ?(?:([ap])\.?m\.?)?)?'
    || ' ?(?:(?:utc|gmt)?([+-])(\d\d?):?(\d\d)?|([a-z]{1,4}))?(?: \(.*\)| utc|\[.*\])?$',
    ['a', 'mark', 'b', 'c', 'hour', 'minute', 'second', 'half', 'sign', 'hours', 'minutes', 'zone'])
{%- endmacro %}

{% macro make_day(year, month, day) -%}
try_cast(
    CASE WHEN length({{ year }}) = 4 THEN {{ year }}
         WHEN length({{ year }}) = 2 THEN if({{ year }} < '69', '20', '19') || {{ year }} END
    || '-' || {{ month }} || '-' || {{ day }} AS DATE)
{%- endmacro %}

{# The day, where its spelling leaves no doubt. #}
{% macro plain_day(p) -%}
CASE WHEN length({{ p }}.a) = 4 AND {{ p }}.a < 'a'
     THEN {{ make_day(p ~ '.a', 'coalesce($months[' ~ p ~ '.b], ' ~ p ~ '.b)', p ~ '.c') }}
     WHEN {{ p }}.a >= 'a' THEN {{ make_day(p ~ '.c', '$months[' ~ p ~ '.a]', p ~ '.b') }}
     WHEN {{ p }}.b >= 'a' THEN {{ make_day(p ~ '.c', '$months[' ~ p ~ '.b]', p ~ '.a') }} END
{%- endmacro %}

{% macro ordered_day(p, order) -%}
CASE WHEN length({{ p }}.a) <= 2 THEN
    {% if order == 'dmy' %}{{ make_day(p ~ '.c', p ~ '.b', p ~ '.a') }}
    {% elif order == 'mdy' %}{{ make_day(p ~ '.c', p ~ '.a', p ~ '.b') }}
    {% else %}CASE WHEN length({{ p }}.c) <= 2 THEN {{ make_day(p ~ '.a', p ~ '.b', p ~ '.c') }} END
    {% endif %}
END
{%- endmacro %}

{% macro unix_time(text) -%}
make_timestamp(CASE WHEN contains({{ text }}, '.') THEN round(try_cast({{ text }} AS DOUBLE) * 1e6)::BIGINT
                    WHEN length({{ text }}) <= 10 THEN try_cast({{ text }} AS BIGINT) * 1000000
                    WHEN length({{ text }}) <= 13 THEN try_cast({{ text }} AS BIGINT) * 1000
                    ELSE try_cast({{ text }} AS BIGINT) END)
{%- endmacro %}

{# Minutes ahead of UTC; NULL where the text names no zone. #}
{% macro offset(p) -%}
CASE WHEN {{ p }}.sign <> '' AND try_cast({{ p }}.hours AS INT) <= 14
     THEN if({{ p }}.sign = '-', -1, 1) * (try_cast({{ p }}.hours AS INT) * 60 + coalesce(try_cast({{ p }}.minutes AS INT), 0))
     ELSE $zones[{{ p }}.zone] END
{%- endmacro %}

{# In UTC where the text has a zone, and otherwise as written. #}
{% macro any_time(text, p, order) -%}
CASE WHEN {{ p }}.a <> '' THEN
    coalesce({{ plain_day(p) }}{% if order %}, {{ ordered_day(p, order) }}{% endif %})
    + CASE WHEN {{ p }}.hour = '' THEN TIME '00:00'
           WHEN {{ p }}.half = '' AND {{ p }}.minute = '' THEN NULL
           ELSE try_cast(
               CASE WHEN {{ p }}.half = '' THEN {{ p }}.hour
                    WHEN try_cast({{ p }}.hour AS INT) <= 12
                    THEN (try_cast({{ p }}.hour AS INT) % 12 + if({{ p }}.half = 'p', 12, 0))::VARCHAR END
               || ':' || lpad({{ p }}.minute, 2, '0')
               || ':' || if({{ p }}.second = '', '00', replace({{ p }}.second, ',', '.')) AS TIME) END
    - to_minutes(if({{ p }}.sign = '' AND {{ p }}.zone = '', 0, {{ offset(p) }}))
     WHEN regexp_full_match({{ text }}, '{{ UNIX }}') THEN {{ unix_time(text) }}
     -- A spreadsheet's day number, from 1982 to 2064.
     WHEN regexp_full_match({{ text }}, '[3-5]\d{4}(?:[.,]\d+)?')
     THEN TIMESTAMP '1899-12-30' + to_seconds(round(try_cast(replace({{ text }}, ',', '.') AS DOUBLE) * 86400))
     WHEN {{ text }} = '0' THEN TIMESTAMP '1970-01-01'
END
{%- endmacro %}

{# Numbers #}

{% set WHOLE = '-?\\d{1,15}' %}
{% set PLAIN = '-?\\d{1,15}(?:\\.\\d+)?' %}
{% set POINT = '(?:\\d+|[1-9]\\d{0,2}(?:,\\d\\d)*(?:,\\d{3})+)(?:\\.\\d*)?(?:[eE][+-]?\\d\\d?)?|\\.\\d+' %}
{% set COMMA = '(?:\\d+|[1-9]\\d{0,2}(?:\\.\\d{3})+)(?:,\\d*)?(?:[eE][+-]?\\d\\d?)?|,\\d+' %}
{% set UNIT = '[A-Z]{3}|[A-Z]{0,2}\\p{Sc}|kr\\.?|zł|Kč|Fr\\.' %}

{% macro split_number(text) -%}
regexp_extract(
    regexp_replace(
        regexp_replace(replace({{ text }}, '−', '-'), '[\s\x{a0}\x{202f}\x{2009}]+', ' ', 'g'),
        '[ ''’](\d{3})\b', '\1', 'g'),
    '^''?([-+(]?) ?({{ UNIT }})? ?([-(]?) ?([\d.,]+(?:[eE][+-]?\d\d?)?)(\)?) ?({{ UNIT }})?([-)]?)$',
    ['sign', 'before', 'inner', 'digits', 'shut', 'after', 'trailing'])
{%- endmacro %}

{% macro by_point(p) -%}
CASE WHEN regexp_full_match({{ p }}.digits, '{{ POINT }}') THEN try_cast(replace({{ p }}.digits, ',', '') AS DOUBLE) END
{%- endmacro %}

{% macro by_comma(p) -%}
CASE WHEN regexp_full_match({{ p }}.digits, '{{ COMMA }}')
     THEN try_cast(replace(replace({{ p }}.digits, '.', ''), ',', '.') AS DOUBLE) END
{%- endmacro %}

{# With no mark, only a value that can be read in one way is read. #}
{% macro any_number(p, mark) -%}
CASE concat({{ p }}.sign, {{ p }}.inner, {{ p }}.shut, {{ p }}.trailing)
     WHEN '' THEN 1 WHEN '+' THEN 1 WHEN '-' THEN -1 WHEN '()' THEN -1 END
* {% if mark == '.' %}{{ by_point(p) }}
  {% elif mark == ',' %}{{ by_comma(p) }}
  {% else %}CASE WHEN ({{ by_point(p) }} <> {{ by_comma(p) }}) IS NOT TRUE
                 THEN coalesce({{ by_point(p) }}, {{ by_comma(p) }}) END
  {% endif %}
{%- endmacro %}
