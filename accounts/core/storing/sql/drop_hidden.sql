-- A row that is replaced already is not listed again, so the lists grow no faster than the data.
DELETE FROM hidden USING (
    SELECT token, position FROM read_parquet($listed, hive_partitioning = false)
) AS listed
WHERE hidden.token = listed.token AND hidden.position = listed.position
