-- Each account id as the file has it, with each set of clues that came with it.
SELECT account_id, {{ table.clues | join(', ') }}, count(*) AS rows
FROM read_parquet($path)
GROUP BY ALL
