-- Everyone who can ever be in the population.
{% if kind == "orders" %}
SELECT DISTINCT account_id FROM order_days WHERE gap_days < 60
{% else %}
SELECT DISTINCT account_id FROM subscription_states
{% endif %}
