-- The accounts that an outage of one slice affects.
{% if dimension == "source" %}
SELECT DISTINCT account_id FROM usage
WHERE source = $value AND occurred_at >= $since AND occurred_at < $starts
{% else %}
SELECT account_id FROM accounts WHERE {{ "region" if dimension == "region" else "segment" }} = $value
{% endif %}
