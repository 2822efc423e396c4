"""Contract features, and the account's region and segment."""

from functools import partial

from scoring.core.features.feature import Facts, Feature, count_things, say_count

declare = partial(Feature, group="contract")


def spell_renewal(days: float) -> str:
    return "renews this Monday" if days == 0 else f"renews in {count_things(days, 'day')}"


def say_renewal(facts: Facts) -> str | None:
    days, term = facts["days_to_renewal"], facts["term_months"]
    if term > 1 and days <= 90:
        contract = "annual contract" if term == 12 else "contract"
        first = facts["tenure_days"] + days <= term * 31 + 7 and not facts["earlier_spells"] > 0
        return f"The {contract} {spell_renewal(days)}{', for the first time' if first else ''}"
    return None


def say_new(facts: Facts) -> str | None:
    days = facts["tenure_days"]
    return f"Paying for only {count_things(days, 'day')}" if days <= 90 else None


def say_seats_cut(facts: Facts) -> str | None:
    if facts["seats_change"] <= 0.9:
        return (
            f"Seats were cut from {facts['seats_before']:,.0f} to {facts['seats']:,.0f} in 13 weeks"
        )
    return None


def say_price_moved(facts: Facts) -> str | None:
    if abs(facts["mrr_change"] - 1) >= 0.08:
        before, now = map(facts.spell_money, (facts["mrr_before"], facts["mrr"]))
        verb = "rose" if facts["mrr_change"] > 1 else "fell"
        return f"The monthly price {verb} from {before} to {now} in 13 weeks"
    return None


def say_came_back(facts: Facts) -> str | None:
    return "Has left before and come back" if facts["earlier_spells"] > 0 else None


def say_past_due(facts: Facts) -> str | None:
    return "The subscription is past due" if facts["past_due"] > 0 else None


FEATURES = [
    declare("plan", label="Plan"),
    declare("mrr", label="Monthly price"),
    declare("seats", label="Seats"),
    declare("subscriptions", label="Subscriptions held"),
    declare(
        "subscriptions_under_notice",
        label="Subscriptions under notice",
        say=say_count("subscriptions_under_notice", "subscription", "already under notice"),
    ),
    declare("past_due", label="Past due", say=say_past_due),
    declare("term_months", label="Contract term"),
    declare("days_to_renewal", label="Days to renewal", say=say_renewal, topic="renewal"),
    declare("renewal_due", label="Renews within the horizon", say=say_renewal, topic="renewal"),
    declare("tenure_days", label="Days as a paying customer", say=say_new),
    declare("earlier_spells", label="Times it has left before", say=say_came_back),
    declare("seats_change", label="Seats against 13 weeks earlier", say=say_seats_cut),
    declare(
        "mrr_change", label="Price against 13 weeks earlier", say=say_price_moved, topic="price"
    ),
    declare("region", label="Region"),
    declare("segment", label="Segment"),
]
