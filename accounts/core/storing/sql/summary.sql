SELECT count(*),
    {% if table.own_id or table.name == 'subscription_changes' %}count({{ table.own_id or 'subscription_id' }}){% else %}0{% endif %},
    {% if table.time %}min("{{ table.time }}"), max("{{ table.time }}"){% else %}NULL, NULL{% endif %},
    {% for name in table.times %}count({{ name }}_utc) + {% endfor %}0 > 0,
    {% if table.money or table.name == 'rates' %}list(DISTINCT currency) FILTER (currency IS NOT NULL){% else %}NULL{% endif %},
    {{ 'count(coalesce(ended_at, expires_at))' if table.name == 'subscriptions' else 0 }},
    {% if 'end_kind' in table.columns | map(attribute='name') %}
    count(*) FILTER (end_kind IS NULL AND {{ 'ended_at IS NOT NULL' if table.name == 'subscriptions' else "status = 'cancelled'" }})
    {% else %}0{% endif %}
FROM read_parquet($path)
