-- The texts of the 90 days before each wanted Monday, and their age in days.
SELECT w.row_no, t.text_no, date_diff('day', t.day, w.week) AS age
FROM wanted AS w
JOIN texts AS t ON t.account_id = w.account_id AND t.day >= w.week - 90 AND t.day < w.week
ORDER BY t.text_no, w.row_no
