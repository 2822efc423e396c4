SELECT * FROM texts ORDER BY text_no
