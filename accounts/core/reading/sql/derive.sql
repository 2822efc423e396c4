{# What a table works out from its other columns. #}
priced AS (
    SELECT *
    {% if table.money %}
    REPLACE (coalesce(unit, $header_currency, currency) AS currency)
    {% endif %}
    {% if table.name == 'subscriptions' %},
        coalesce(interval_months, coalesce(interval_count, 1) * CASE "interval"
            WHEN 'day' THEN 12 / 365.25 WHEN 'week' THEN 12 * 7 / 365.25
            WHEN 'month' THEN 1 WHEN 'quarter' THEN 3 WHEN 'year' THEN 12 END) AS months,
        -- Cancelled already: it ended when asked. Not yet: it ends with the period that is paid for.
        ended_at IS NULL AND status = 'cancelled' AND notice_at IS NOT NULL
            AND expires_at IS NULL AND period_ends_at IS NULL AS ends_with_notice
    {% endif %}
    FROM named
),
derived AS (
    {% set units = ' / coalesce($minor_units[currency], 100)' if in_minor_units else '' %}
    SELECT *
    {% if table.name == 'subscriptions' %}
    REPLACE (
        months AS interval_months,
        -- A price with no interval is for the whole fixed term, or else for a month.
        coalesce(mrr, arr / 12, coalesce(price, unit_price * coalesce(seats, 1)) / coalesce(
            nullif(months, 0),
            CASE WHEN expires_at IS NOT NULL
                 THEN greatest(round(date_diff('day', started_at, expires_at) * 12 / 365.25), 1) END,
            1)){{ units }} AS mrr,
        CASE WHEN ended_at IS NOT NULL THEN ended_at
             WHEN ends_with_notice THEN notice_at
             WHEN notice_at IS NOT NULL OR status = 'cancelled' THEN period_ends_at END AS ended_at,
        CASE WHEN ended_at IS NOT NULL THEN ended_at_zoned
             WHEN ends_with_notice THEN notice_at_zoned
             ELSE period_ends_at_zoned END AS ended_at_zoned)
    {% elif table.name == 'subscription_changes' %}
    REPLACE (coalesce(mrr, arr / 12){{ units }} AS mrr)
    {% elif table.name == 'payments' %}
    REPLACE (amount{{ units }} AS amount)
    {% elif table.name == 'orders' %}
    REPLACE (
        CASE WHEN quantity < 0 THEN -abs(coalesce(amount, quantity * unit_price))
             ELSE coalesce(amount, coalesce(quantity, 1) * unit_price) END{{ units }} AS amount,
        unit_price{{ units }} AS unit_price)
    {% elif table.name == 'tickets' %}
    REPLACE (
        coalesce(resolved_at, CASE WHEN is_resolved THEN last_changed_at END) AS resolved_at,
        if(resolved_at IS NULL, is_resolved AND last_changed_at_zoned, resolved_at_zoned) AS resolved_at_zoned)
    {% elif table.name == 'usage' %}
    REPLACE (coalesce("count", 1) AS "count", lower(source) AS source)
    {% endif %}
    FROM priced
)
