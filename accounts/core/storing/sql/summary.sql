SELECT count(*),
    {{ 'count(' ~ table.own_id ~ ')' if table.own_id else 0 }},
    {% if table.time %}min("{{ table.time }}"), max("{{ table.time }}"){% else %}NULL, NULL{% endif %},
    {% for name in table.times %}count({{ name }}_utc) + {% endfor %}0 > 0,
    {% if table.money %}list(DISTINCT currency) FILTER (currency IS NOT NULL){% else %}NULL{% endif %},
    {% if 'end_kind' in table.columns | map(attribute='name') %}
    count(*) FILTER (end_kind IS NULL AND {{ 'ended_at IS NOT NULL' if table.name == 'subscriptions' else "status = 'cancelled'" }})
    {% else %}0{% endif %}
FROM read_parquet($path)
