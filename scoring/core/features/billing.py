"""Billing features, from the `payments` table."""

from functools import partial

from scoring.core.features.feature import Facts, Feature, count_things, say_count, say_first

declare = partial(Feature, group="billing")


def say_unpaid(facts: Facts) -> str | None:
    days = facts["unpaid_days"]
    if days >= 1:
        return f"A payment failed {count_things(days, 'day')} ago and nothing has been paid since"
    return None


def say_spend_fell(facts: Facts) -> str | None:
    if facts["spend_fall"] >= 0.15:
        last, peak = map(facts.spell_money, (facts["last_payment"], facts["peak_payment"]))
        return f"The last payment was {last}, down from {peak}"
    return None


say_failures = say_first(
    say_unpaid,
    say_count("failed_invoices_30d", "invoice", "failed in the last 30 days"),
    say_count("failed_invoices_180d", "invoice", "failed in the last six months", least=2),
)

FEATURES = [
    declare("failed_invoices_30d", label="Failed invoices in 30 days", say=say_failures),
    declare("failed_invoices_180d", label="Failed invoices in six months", say=say_failures),
    declare("unpaid_days", label="Days since a payment failed, if still unpaid", say=say_unpaid),
    declare("spend_average", label="Average payment"),
    declare("spend_slope", label="Trend in payments", say=say_spend_fell, topic="price"),
    declare("spend_volatility", label="How much payments vary", say=say_spend_fell, topic="price"),
    declare(
        "spend_fall", label="Last payment's fall from its peak", say=say_spend_fell, topic="price"
    ),
]
