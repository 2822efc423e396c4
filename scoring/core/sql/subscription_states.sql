-- A cover is one unbroken paid stretch of one subscription. A row is what was known of a cover
-- after `known_from` and up to `known_until`; its last row stays known for ever.
{% from "macros.sql" import days_between, never %}
WITH looked_back AS (
    SELECT
        *,
        status IN ('active', 'past_due') AS paying,
        count(*) FILTER (WHERE status IN ('active', 'past_due')) OVER earlier AS paid_rows,
        -- Trials and pauses neither start nor end a cover, so look past them.
        last_value(
            CASE WHEN status NOT IN ('trial', 'paused') THEN status END IGNORE NULLS
        ) OVER earlier AS status_before,
        last_value(
            CASE WHEN status NOT IN ('trial', 'paused') THEN coalesce(ends_at, {{ never() }}) END
            IGNORE NULLS
        ) OVER earlier AS end_before
    FROM subscription_log
    WINDOW earlier AS (
        PARTITION BY account_id, subscription_id ORDER BY changed_at
        ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    )
),

covers AS (
    SELECT
        *,
        max(
            CASE WHEN paying AND (paid_rows = 0 OR end_before <= changed_at)
                AND coalesce(ends_at > changed_at, TRUE) THEN changed_at END
        ) OVER (PARTITION BY account_id, subscription_id ORDER BY changed_at) AS paid_from
    FROM looked_back
),

live AS (
    SELECT
        *,
        lead(changed_at, 1, {{ never() }}) OVER cover AS known_until,
        leaving AND NOT lag(leaving, 1, FALSE) OVER cover AS gives_notice,
        -- A row written at a renewal shows the term exactly; any other row only its least length.
        CASE
            WHEN abs({{ days_between("lag(renews_at) OVER cover", "changed_at") }}) <= 3
                AND renews_at > lag(renews_at) OVER cover
            THEN {{ days_between("changed_at", "renews_at") }}
        END AS renewed_for_days,
        max({{ days_between("changed_at", "renews_at") }}) OVER cover AS longest_wait_days
    FROM covers
    WHERE changed_at = paid_from
        OR (paid_from IS NOT NULL AND (status_before <> 'cancelled' OR end_before > changed_at))
    WINDOW cover AS (PARTITION BY account_id, subscription_id, paid_from ORDER BY changed_at)
),

carried AS (
    SELECT
        *,
        max(CASE WHEN gives_notice THEN changed_at END) OVER cover AS last_notice_at,
        coalesce(last_value(renewed_for_days IGNORE NULLS) OVER cover, longest_wait_days) AS term_days
    FROM live
    WINDOW cover AS (PARTITION BY account_id, subscription_id, paid_from ORDER BY changed_at)
)

SELECT
    account_id, subscription_id, paid_from, changed_at AS known_from, known_until,
    status, plan, mrr, seats, price, renews_at, ends_at,
    coalesce(end_kind = 'involuntary', FALSE) AS involuntary,
    CASE WHEN leaving THEN last_notice_at END AS notice_at,
    -- An account's main subscription is the one that would keep it longest, then the dearest.
    row_number() OVER (
        ORDER BY leaving, coalesce(ends_at, {{ never() }}) DESC, mrr DESC NULLS LAST, paid_from,
            subscription_id, changed_at
    ) AS precedence,
    coalesce(interval_months, CASE
        WHEN term_days <= 45 THEN 1
        WHEN term_days <= 100 THEN 3
        WHEN term_days <= 190 THEN 6
        ELSE 12 * ((term_days + 330) // 365)
    END) AS term_months
FROM carried
