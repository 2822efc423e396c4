-- Every row of the source, typed. `skipped` says why a row is left out, and `fault` why it is bad.
{% import 'values.sql' as v %}
WITH {% include 'texts.sql' %},
quick AS (
    SELECT *,
        {% for f in fields if f.style == 'any' %}
        {% set text, shortcut = 'text_' ~ f.slot, '$shortcut_' ~ f.slot %}
        {% if f.kind == 'time' and f.shortcut %}
        {% set time %}make_timestamp(epoch_us(try_strptime({{ text }}, {{ shortcut }}))){% endset %}
        CASE WHEN {{ text }} < 'A' AND {{ text }} >= '0' THEN nullif(greatest({{ time }}, TIMESTAMP '1900-01-01'), TIMESTAMP '1900-01-01') END
        {% elif f.kind == 'time' %}NULL::TIMESTAMP
        {% else %}
        {% set digits %}trim({{ text }}, {{ shortcut }} || ' '){% endset %}
        CASE WHEN regexp_full_match({{ digits }}, '-?(?:{{ {'.': v.POINT, ',': v.COMMA, '': v.WHOLE}[f.way] }})')
              AND contains({{ text }}, {{ shortcut }})
             THEN try_cast(replace(replace({{ digits }}, '{{ '.' if f.way == ',' else ',' }}', ''), ',', '.') AS DOUBLE) END
        {% endif %} AS quick_{{ f.slot }},
        {% endfor %}
    FROM texts
),
parts AS (
    SELECT *,
        {% for f in fields if f.style == 'any' %}
        CASE WHEN quick_{{ f.slot }} IS NULL
             THEN {{ (v.split_time if f.kind == 'time' else v.split_number)('text_' ~ f.slot) }} END AS parts_{{ f.slot }},
        {% endfor %}
    FROM quick
),
parsed AS (
    SELECT *,
        {% for f in fields %}
        {% set text, p = 'text_' ~ f.slot, 'parts_' ~ f.slot %}
        {% if f.kind == 'time' %}
            {% if f.typed == 'instant' %}make_timestamp(epoch_us({{ text }}))
            {% elif f.typed %}try_cast({{ text }} AS TIMESTAMP)
            {% elif f.style == 'any' %}coalesce(quick_{{ f.slot }}, {{ v.any_time(text, p, f.way) }})
            {% elif f.style == 'unix' %}CASE WHEN regexp_full_match({{ text }}, '{{ v.UNIX }}') THEN {{ v.unix_time(text) }} END
            {% else %}CASE WHEN regexp_full_match({{ text }}, '{{ v.ISO if f.style == 'iso' else v.ISO_UTC }}')
                           THEN try_cast({{ text }} AS TIMESTAMP) END
            {% endif %} AS value_{{ f.slot }},
            {% if f.typed == 'instant' or f.style in ('unix', 'iso_utc') or f.is_utc %}true
            {% elif f.style == 'any' %}
                CASE WHEN quick_{{ f.slot }} IS NOT NULL THEN {{ '%z' in f.shortcut }}
                     ELSE {{ p }}.sign <> '' OR {{ p }}.zone <> '' OR regexp_full_match({{ text }}, '{{ v.UNIX }}') END
            {% else %}false{% endif %} AS zoned_{{ f.slot }},
        {% else %}
            {% if f.is_number %}
                {% if f.typed %}CASE WHEN isfinite({{ text }}::DOUBLE) THEN {{ text }}::DOUBLE END
                {% elif f.style == 'any' %}
                    coalesce(quick_{{ f.slot }}, CASE WHEN $units_{{ f.slot }}[{{ p }}.before || {{ p }}.after] IS NOT NULL
                                                      THEN {{ v.any_number(p, f.way) }} END)
                {% else %}CASE WHEN regexp_full_match({{ text }}, '{{ v.WHOLE if f.style == 'whole' else v.PLAIN }}')
                               THEN try_cast({{ text }} AS DOUBLE) END
                {% endif %}
                {% if f.scale != 1 %} * $scale_{{ f.slot }}{% endif %}
            {% elif f.kind == 'flag' %}try_cast({{ text }} AS BOOLEAN)
            {% elif f.kind == 'word' %}nullif({{ text }}, chr(0))
            {% elif f.kind == 'currency' %}$currencies[upper({{ text }})]
            {% elif f.kind == 'id' %}
                CASE WHEN strlen({{ text }}) <= {{ max_id }} AND NOT contains({{ text }}, chr(0))
                      AND NOT (contains({{ text }}, '+') AND regexp_full_match({{ text }}, '\d(?:[.,]\d+)?[eE]\+\d+'))
                     THEN {{ text }} END
            {% else %}CASE WHEN strlen({{ text }}) <= {{ max_cell }} OR length({{ text }}) <= {{ max_cell }}
                           THEN {{ 'replace(' ~ text ~ ", chr(0), '')" if table.name == 'accounts' else text }} END
            {% endif %} AS value_{{ f.slot }},
        {% endif %}
        {% endfor %}
    FROM parts
),
named AS (
    SELECT *,
        {% for column in table.inputs %}
        {% set f = by_name.get(column.name) %}
        {% if not f %}NULL::{{ sql_types[column.kind] }}
        {% elif f.kind == 'time' %}
            -- Systems write "never" as 1970-01-01, 9999-12-31 and the like.
            CASE WHEN value_{{ f.slot }} > TIMESTAMP '1900-01-02' AND value_{{ f.slot }} < TIMESTAMP '2200-01-01'
                  AND value_{{ f.slot }} <> TIMESTAMP '1970-01-01' THEN value_{{ f.slot }} END
        {% elif column.name == 'account_id' and keyed_by_subscription %}
            -- Subscription 17 must not be taken for account 17.
            if(regexp_matches(value_{{ f.slot }}, '\D'), '', 'subscription ') || value_{{ f.slot }}
        {% else %}value_{{ f.slot }}{% endif %} AS "{{ column.name }}",
        {% if column.kind == 'time' %}{{ 'zoned_' ~ f.slot if f else 'false' }} AS {{ column.name }}_zoned,{% endif %}
        {% endfor %}
        coalesce(
            {% for f in fields if f.kind == 'money' and f.style == 'any' %}
            nullif($units_{{ f.slot }}[if(quick_{{ f.slot }} IS NULL,
                parts_{{ f.slot }}.before || parts_{{ f.slot }}.after, $shortcut_{{ f.slot }})], ''),
            {% endfor %}
            NULL::VARCHAR) AS unit
    FROM parsed
),
{% include 'derive.sql' %},
judged AS (
    SELECT *,
        CASE WHEN shape IS NOT NULL THEN NULL
             WHEN NOT is_wanted
                {% for f in fields if 'skip' in f.translation.values() %} OR text_{{ f.slot }} = 'skip'{% endfor %}
             THEN 'filtered'
             WHEN {% for f in fields if f.places %}raw_{{ f.slot }} IS NULL AND {% endfor %}true THEN 'empty'
             {% if lead.places and not lead.typed %}WHEN raw_{{ lead.slot }} = $lead_header THEN 'empty'{% endif %}
             {% if lead.name == 'account_id' %}WHEN text_{{ lead.slot }} IS NULL THEN 'no account'{% endif %}
        END AS skipped,
        CASE WHEN shape IS NOT NULL THEN 'shape'
             {% for f in fields if f.column.required or not (f.typed and f.is_number) %}
             WHEN {% if f.column.required %}"{{ f.name }}" IS NULL
                  {% else %}value_{{ f.slot }} IS NULL AND text_{{ f.slot }} IS NOT NULL{% endif %}
             THEN '{{ f.slot }}'
             {% endfor %}
             {% if table.name == 'subscriptions' %}
             WHEN status = 'cancelled' AND coalesce(ended_at, expires_at) IS NULL THEN 'no end'
             {% elif table.name == 'rates' %}
             WHEN rate <= 0 THEN 'rate'
             {% endif %}
        END AS problem
    FROM derived
)
SELECT
    {% for column in table.columns %}
    {% set name = column.name %}
    {% if column.kind == 'time' %}
    {% if zone == 'UTC' %}"{{ name }}"
    {% else %}CASE WHEN {{ name }}_zoned THEN timezone($zone, make_timestamptz(epoch_us("{{ name }}"))) ELSE "{{ name }}" END
    {% endif %} AS "{{ name }}",
    CASE WHEN {{ name }}_zoned THEN "{{ name }}" END AS {{ name }}_utc,
    {% else %}"{{ name }}",{% endif %}
    {% endfor %}
    {% for name in table.clues %}{{ name }}, {% endfor %}
    {% for f in fields if f.is_feature %}value_{{ f.slot }} AS {{ f.name }}, {% endfor %}
    skipped,
    CASE WHEN skipped IS NULL AND problem IS NOT NULL
         THEN to_json({'row': row_number, 'problem': problem, 'shape': shape,
                       'cells': [{% for place in places %}{{ spell(place) }}, {% endfor %}]})::VARCHAR
    END AS fault
FROM judged
