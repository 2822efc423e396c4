"""Order features. Several orders on one day count as one day with an order."""

from functools import partial

from scoring.core.features.feature import Facts, Feature, count_things, say_count, say_first

declare = partial(Feature, group="orders")


def say_overdue(facts: Facts) -> str | None:
    days, usual = facts["days_since_order"], facts["usual_gap_days"]
    if facts["order_days_365d"] >= 3 and days >= 7 and days >= max(1.3 * usual, usual + 5):
        late = count_things(days - round(usual), "day")
        return (
            f"{late} overdue: no order for {days:.0f} days, "
            f"and usually orders every {count_things(usual, 'day')}"
        )
    return f"No order for {days:.0f} days" if days >= 28 and not usual > days else None


def say_slowing(facts: Facts) -> str | None:
    now = facts["order_days_30d"]
    before = facts["order_days_60d"] - now
    if before >= 3 and now <= before / 2:
        return f"Ordered on {now:.0f} of the last 30 days, down from {before:.0f} of the 30 before"
    return None


def say_spend_fell(facts: Facts) -> str | None:
    now = facts["spend_30d"]
    before = facts["spend_60d"] - now
    if 0 < now <= before / 2:
        spent, earlier = facts.spell_money(now), facts.spell_money(before)
        return f"Spent {spent} in the last 30 days, down from {earlier} in the 30 before"
    return None


def say_small_order(facts: Facts) -> str | None:
    if 0 < facts["last_order_size"] <= 0.4 and facts["order_days_365d"] >= 4:
        last, usual = map(facts.spell_money, (facts["last_spend"], facts["usual_spend"]))
        return f"The last order was {last}, against a usual {usual}"
    return None


def spell_due(facts: Facts) -> str:
    """Where the customer stands in its own rhythm."""
    days = round(facts["usual_gap_days"]) - facts["days_since_order"]
    if days < 0:
        return f"the next order is {count_things(-days, 'day')} overdue"
    return f"the next order is due in {count_things(days, 'day')}" if days else "one is due now"


def say_no_habit(facts: Facts) -> str | None:
    orders, days = facts["order_days_365d"], facts["customer_days"]
    if orders <= 3 and days <= 365:
        last = count_things(facts["days_since_order"], "day")
        return f"No habit yet: ordered {orders:.0f} times in {days:.0f} days, the last {last} ago"
    if facts["usual_gap_days"] >= 25:
        return f"Orders only about every {facts['usual_gap_days']:.0f} days; {spell_due(facts)}"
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
    declare("order_habit", label="Recent weeks with an order", say=say_fewer_orders),
    declare("order_pace", label="Recent orders a month", say=say_fewer_orders),
    declare("share_of_gap", label="Share of its usual gap that has passed"),
    declare("gaps_overdue", label="Usual gaps overdue", say=say_overdue),
    declare(
        "last_order_size", label="Last order against its usual", say=say_small_order, topic="spend"
    ),
    declare("lines_365d", label="Order lines in a year"),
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
