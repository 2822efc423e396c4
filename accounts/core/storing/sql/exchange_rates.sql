-- What one unit of each other currency buys of the ranking currency, from each date on.
-- A currency's first rate also serves for earlier days. Rates against a third currency are
-- crossed with the ranking currency's own.
CREATE TABLE exchange_rates AS
WITH dated AS (
    SELECT currency, rate,
        if("date" = min("date") OVER (PARTITION BY currency), TIMESTAMP '0001-01-01', "date") AS valid_from
    FROM rates
)
SELECT other.currency, other.valid_from, other.rate / coalesce(own.rate, 1) AS rate
FROM dated AS other
ASOF LEFT JOIN (FROM dated WHERE currency = $currency) AS own ON own.valid_from <= other.valid_from
WHERE other.currency <> $currency
