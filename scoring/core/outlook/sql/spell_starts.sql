-- When each row's spell as a paying customer began.
SELECT r.row_no, s.spell_from AS since
FROM followed_rows AS r
JOIN spells AS s ON s.account_id = r.account_id
    AND s.spell_from < r.week AND r.week <= s.next_spell_from
