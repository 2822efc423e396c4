{# Each field's text, trimmed and translated, with blanks as NULL. Typed columns pass through. #}
{% import 'values.sql' as v %}
stripped AS (
    SELECT row_number, shape,
        {% for place in places %}
        {% if types[place] == 'text' %}{{ v.strip('c' ~ place) }}{% else %}c{{ place }}{% endif %} AS c{{ place }},
        {% endfor %}
    FROM (FROM cells {% if limit %}LIMIT {{ limit }}{% endif %})
),
chosen AS (
    SELECT *,
        {% for f in fields %}
        {% if f.constant %}$constant_{{ f.slot }}
        {% elif not f.places %}$row_prefix || row_number() OVER ()
        {% elif f.typed %}c{{ f.places[0] }}
        {% else %}
        {{ 'nullif(concat_ws(chr(31), ' if f.is_clue else 'coalesce(' }}
            {%- for place in f.places %}
            {% set cell = spell(place) %}
            {% if f.kind == 'id' %}{{ v.unwrap_id(cell) }}
            {% elif f.kind == 'text' or f.is_feature %}{{ cell }}
            {% else %}{{ v.unless_blank(cell) }}{% endif %}{{ ',' if not loop.last }}
            {%- endfor %}{{ "), '')" if f.is_clue else ')' }}
        {% endif %} AS raw_{{ f.slot }},
        {% endfor %}
        true
        {% for rule in filters %}
        AND {{ 'NOT' if not rule.keep }} list_contains($filter_{{ loop.index0 }}, lower(coalesce({{ spell(rule.place) }}, '')))
        {% endfor %} AS is_wanted
    FROM stripped
),
texts AS (
    SELECT *,
        {% for f in fields %}
        {% set raw = 'raw_' ~ f.slot %}
        {% if f.translation %}
        CASE WHEN {{ raw }} IS NULL THEN $translation_{{ f.slot }}['']
             ELSE nullif(coalesce($translation_{{ f.slot }}[{{ v.fold_word(raw) }}],
                                  $translation_{{ f.slot }}['*'],
                                  {{ 'chr(0)' if f.has_words else raw }}), '') END
        {% elif f.is_feature and f.kind == 'number' and not f.typed %}{{ v.unless_blank(raw) }}
        {% else %}{{ raw }}{% endif %} AS text_{{ f.slot }},
        {% endfor %}
    FROM chosen
)
