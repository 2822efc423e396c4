-- A spell starts with a cover that no earlier one ran into, allowing $grace_days between them.
{% from "macros.sql" import never %}
WITH starts AS (
    SELECT DISTINCT account_id, paid_from AS spell_from
    FROM subscription_states AS this
    WHERE known_from = paid_from AND NOT EXISTS (
        SELECT 1
        FROM subscription_states AS earlier
        WHERE earlier.account_id = this.account_id
            AND earlier.known_from < this.paid_from AND this.paid_from <= earlier.known_until
            AND coalesce(earlier.ends_at, {{ never() }}) + $grace_days * INTERVAL 1 DAY
                >= this.paid_from
    )
)

SELECT
    account_id, spell_from,
    lead(spell_from, 1, {{ never() }}) OVER in_order AS next_spell_from,
    row_number() OVER in_order - 1 AS earlier_spells
FROM starts
WINDOW in_order AS (PARTITION BY account_id ORDER BY spell_from)
