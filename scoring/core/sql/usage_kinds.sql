-- The usage sources and events that were commonest in the half year before $until.
WITH counted AS (
    SELECT source, event, sum(count) AS events
    FROM usage
    WHERE occurred_at >= $since AND occurred_at < $until
    GROUP BY source, event
)

{% for kind in ("source", "event") %}
SELECT '{{ kind }}' AS kind, {{ kind }} AS name, sum(events) AS events
FROM counted
WHERE {{ kind }} IS NOT NULL
GROUP BY {{ kind }}
{{ "UNION ALL" if not loop.last }}
{% endfor %}
ORDER BY events DESC, name
