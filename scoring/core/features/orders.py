"""Order features. Several orders on one day count as one day with an order."""

from functools import partial

from scoring.core.features.feature import Facts, Feature, count_things, say_count, say_first

declare = partial(Feature, group="orders")


def say_overdue(facts: Facts) -> str | None:
    days, usual = facts["days_since_order"], facts["usual_gap_days"]
    if facts["order_days_365d"] >= 4 and days >= 10 and days >= 1.5 * usual:
        return f"No order for {days:.0f} days; usually orders every {count_things(usual, 'day')}"
    return f"No order for {days:.0f} days" if days >= 28 else None


def say_slowing(facts: Facts) -> str | None:
    now = facts["order_days_30d"]
    before = facts["order_days_60d"] - now
    if before >= 3 and now <= before / 2:
        return f"Ordered on {count_things(now, 'day')} in the last 30, down from {before:.0f}"
    return None


def say_spend_fell(facts: Facts) -> str | None:
    now = facts["spend_30d"]
    before = facts["spend_60d"] - now
    if 0 < now <= before / 2:
        spent, earlier = facts.spell_money(now), facts.spell_money(before)
        return f"Spent {spent} in the last 30 days, down from {earlier} in the 30 before"
    return None


def say_no_habit(facts: Facts) -> str | None:
    orders, days = facts["order_days_365d"], facts["customer_days"]
    if orders <= 3 and days <= 365:
        return f"Has ordered on only {orders:.0f} days, the first of them {days:.0f} days ago"
    if facts["usual_gap_days"] >= 25:
        return f"Orders only about every {facts['usual_gap_days']:.0f} days"
    return None


def say_late(facts: Facts) -> str | None:
    late = facts["late_deliveries_90d"]
    return f"{count_things(late, 'order')} ran late in the last 90 days" if late >= 1 else None


say_fewer_orders = say_first(say_overdue, say_slowing, say_no_habit)
say_refunds = say_count("refunds_90d", "refund", "in the last 90 days")

FEATURES = [
    declare("days_since_order", label="Days since the last order", say=say_overdue),
    declare("silence_ratio", label="Silence against its usual gap", say=say_overdue),
    *(
        declare(f"order_days_{days}d", label=f"Days with an order in {days}", say=say_fewer_orders)
        for days in (30, 60, 90, 365)
    ),
    declare("order_days_a_month", label="Days with an order a month", say=say_fewer_orders),
    declare("customer_days", label="Days since the first order", say=say_no_habit),
    declare("usual_gap_days", label="Usual days between orders", say=say_no_habit),
    declare("longest_gap_days", label="Longest gap between orders", say=say_no_habit),
    declare("spend_30d", label="Spend in 30 days", say=say_spend_fell, topic="spend"),
    declare("spend_90d", label="Spend in 90 days", say=say_spend_fell, topic="spend"),
    declare("average_order", label="Average order"),
    declare("lines_per_order", label="Lines in an order"),
    declare("refunds_90d", label="Refunds in 90 days", say=say_refunds, topic="service"),
    declare("refunded_share", label="Share of spend refunded", say=say_refunds, topic="service"),
    declare(
        "late_deliveries_90d", label="Late deliveries in 90 days", say=say_late, topic="service"
    ),
]
