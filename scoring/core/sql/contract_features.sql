-- The contract as it was known on each Monday, and 13 weeks before.
{% from "macros.sql" import days_between %}
SELECT
    w.row_no,
    h.plan, h.mrr, h.seats, h.subscriptions, h.term_months, h.past_due,
    h.under_notice AS subscriptions_under_notice,
    {{ days_between("s.spell_from", "w.week") }} AS tenure_days,
    s.earlier_spells,
    date_diff('day', w.week, h.renews_on) AS days_to_renewal,
    CASE WHEN h.renews_on < w.week + $horizon_days THEN 1 WHEN h.renews_on IS NOT NULL THEN 0 END
        AS renewal_due,
    earlier.seats AS seats_before,
    earlier.mrr AS mrr_before,
    h.seats / nullif(earlier.seats, 0) AS seats_change,
    h.mrr / nullif(earlier.mrr, 0) AS mrr_change
FROM wanted AS w
JOIN holdings AS h ON h.account_id = w.account_id AND h.day = w.week
LEFT JOIN spells AS s ON s.account_id = w.account_id
    AND s.spell_from < w.week AND w.week <= s.next_spell_from
LEFT JOIN holdings AS earlier ON earlier.account_id = w.account_id AND earlier.day = w.week - 91
