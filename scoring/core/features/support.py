"""Support features. High and urgent priorities both count as urgent."""

from functools import partial

from scoring.core.features.feature import Facts, Feature, count_things, say_count, say_first

declare = partial(Feature, group="support")


def say_urgent_open(facts: Facts) -> str | None:
    days = facts["oldest_urgent_days"]
    if days >= 1:
        return f"A high-priority ticket has been open for {count_things(days, 'day')}"
    return None


def say_open(facts: Facts) -> str | None:
    tickets, days = facts["open_tickets"], facts["oldest_open_days"]
    if tickets >= 2:
        return f"{tickets:.0f} tickets are open, the oldest for {count_things(days, 'day')}"
    return f"A ticket has been open for {days:.0f} days" if days >= 4 else None


def say_long_wait(facts: Facts) -> str | None:
    days = facts["longest_wait_days"]
    return f"A ticket in the last 30 days waited {days:.0f} days" if days >= 6 else None


say_waiting = say_first(say_urgent_open, say_open)
say_many = say_count("tickets_30d", "ticket", "in the last 30 days", 2)

FEATURES = [
    *(
        declare(
            f"tickets_{days}d",
            label=f"Tickets in {days} days",
            say=say_count(f"tickets_{days}d", "ticket", f"in the last {days} days", least),
        )
        for days, least in ((7, 2), (30, 2), (90, 4))
    ),
    *(
        declare(
            f"urgent_tickets_{days}d",
            label=f"High-priority tickets in {days} days",
            say=say_count(
                f"urgent_tickets_{days}d", "high-priority ticket", f"in the last {days} days", least
            ),
        )
        for days, least in ((7, 1), (30, 1), (90, 2))
    ),
    declare("tickets_lately", label="Recent tickets", say=say_many),
    declare("tickets_for_size", label="Recent tickets for its size", say=say_many),
    declare(
        "waiting_lately",
        label="Recent waiting on tickets",
        say=say_first(say_waiting, say_long_wait),
    ),
    declare("open_tickets", label="Open tickets", say=say_waiting),
    declare("oldest_open_days", label="Age of the oldest open ticket", say=say_waiting),
    declare("oldest_urgent_days", label="Age of an open high-priority ticket", say=say_urgent_open),
    declare(
        "longest_wait_days",
        label="Longest recent wait on a ticket",
        say=say_first(say_waiting, say_long_wait),
    ),
    declare(
        "days_since_ticket",
        label="Days since the last ticket",
        say=say_first(say_waiting, say_count("tickets_30d", "ticket", "in the last 30 days", 2)),
    ),
]
