-- How many leavers and stayers hold each value of each undated column.
WITH people AS (
    SELECT
        {% for column in own %}s.{{ column }}, {% endfor %}a.segment, a.owner, a.region,
        account_id NOT IN (SELECT account_id FROM watched) AS has_left
    FROM {{ customers }} AS s
    LEFT JOIN accounts AS a USING (account_id)
    WHERE (account_id IN (SELECT account_id FROM watched))
        <> coalesce(s.status = 'cancelled'{{ ", s.ended_at IS NOT NULL" if own }}, FALSE)
)

{% for column in own + ["segment", "owner", "region"] %}
SELECT
    '{{ column }}' AS name, CAST({{ column }} AS VARCHAR) AS value,
    count(*) FILTER (WHERE has_left) AS leavers, count(*) FILTER (WHERE NOT has_left) AS stayers
FROM people
GROUP BY {{ column }}
{{ "UNION ALL" if not loop.last }}
{% endfor %}
