-- The part of the weekly roll-up that the wanted features need.
SELECT a.account_no, w.* EXCLUDE (account_id)
FROM usage_weeks AS w
JOIN usage_accounts AS a USING (account_id)
WHERE w.week_no >= $first_week_no AND w.week_no BETWEEN a.first_week_no AND a.last_week_no
