-- Imported calls, each with a key that stays the same from one import to the next.
SELECT
    account_id, called_at, coalesce(caller, '') AS caller, coalesce(result, '') AS result,
    coalesce(inbound, FALSE) AS inbound,
    sha256(to_json([
        account_id, CAST(called_at AS VARCHAR), caller, result, CAST(inbound AS VARCHAR),
        CAST(row_number() OVER (PARTITION BY account_id, called_at, caller, result, inbound) AS VARCHAR)
    ])) AS key
FROM calls
-- CRMs export planned calls beside those that were made.
WHERE called_at < $until
