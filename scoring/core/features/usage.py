"""Usage features. Sources and events are the company's own, so each gets features by name."""

import re
from functools import partial

from scoring.core.features.feature import Facts, Feature, Sentence, count_things, say_first

declare = partial(Feature, group="usage")
PACKING_UP = re.compile("export|download|delet|remov|disconnect|deactiv|cancel|error|fail", re.I)
"""Events of which more is a warning that a caller would recognise."""


def say_silence(facts: Facts) -> str | None:
    days = facts["days_since_use"]
    if days >= 182:
        return "No activity for six months or more"
    return f"No activity for {days:.0f} days" if days >= 10 else None


def allow_season(facts: Facts, window: str) -> float:
    """The share of its usual use that the whole company kept up, so that a holiday is no reason."""
    season = facts[f"season_{window}"]
    return season if season < 1 else 1


def say_fall(measure: str, subject: str, least: int) -> Sentence:
    """A fall of a quarter or more, and of at least `least`, in a 30-day count over 8 weeks."""

    def say(facts: Facts) -> str | None:
        before, now = facts[f"{measure}_before"], facts[f"{measure}_30d"]
        if now <= 0.75 * before * allow_season(facts, "28d") and before - now >= least:
            return f"{subject} fell from {before:,.0f} to {now:,.0f} in 8 weeks"
        return None

    return say


def say_below_usual(facts: Facts) -> str | None:
    usual, now = 4 * facts["usual_weekly_events"], facts["events_28d"]
    if now <= 0.7 * usual * allow_season(facts, "28d") and usual - now >= 8:
        return f"{count_things(now, 'action')} in the last 4 weeks, against a usual {usual:,.0f}"
    return None


def say_quiet_week(facts: Facts) -> str | None:
    usual, now = facts["usual_weekly_events"], facts["events_7d"]
    if now <= 0.4 * usual * allow_season(facts, "7d") and usual - now >= 8:
        actions = count_things(now, "action") if now else "No actions"
        return f"{actions} last week, against a usual {usual:,.0f}"
    return None


def say_few_days(facts: Facts) -> str | None:
    days = facts["active_days_30d"]
    return f"Active on only {days:.0f} of the last 30 days" if 0 < days <= 4 else None


def say_idle_seats(facts: Facts) -> str | None:
    users, seats = facts["users_30d"], facts["seats"]
    if seats >= 3 and 0 < users <= seats / 2:
        return f"Only {users:,.0f} of {seats:,.0f} seats used in the last 30 days"
    return None


def say_main_user_quiet(facts: Facts) -> str | None:
    if facts["main_users_quiet"] > 0 and facts["days_since_use"] <= 14:
        return "A main user has not been active for over 14 days"
    return None


def say_absent(facts: Facts) -> str | None:
    if facts["absent_share"] >= 0.35 and facts["absent_users_events"] >= 15:
        actions = f"{facts['absent_users_events']:,.0f} actions a month"
        return say_silence(facts) or f"Users who made {actions} have been away for over 14 days"
    return None


def say_fewer_kinds(facts: Facts) -> str | None:
    usual, now = round(facts["usual_breadth"], 0), facts["breadth_7d"]
    if 0 < now <= 0.6 * usual and usual - now >= 2 and not facts["season_7d"] < 0.7:
        return f"Used {count_things(now, 'kind')} of action last week, against a usual {usual:.0f}"
    return None


def say_event_moved(event: str, facts: Facts) -> str | None:
    """One kind of action has fallen away, or shot up, by far more than the account's other use."""
    total, usual = facts["events_28d"], facts[f"event_usual:{event}"]
    now = facts[f"event_share:{event}"] * total
    expected = usual * total / max(1, facts["events_earlier"] * 4 / 9)
    name = re.sub("[_.]+", " ", event)
    if now <= 0.35 * min(usual, expected) and usual - now >= 8:
        if now < 0.5:
            return f"Stopped using “{name}”: none in 4 weeks, against a usual {usual:,.0f}"
        return f"Use of “{name}” fell to {now:,.0f} in 4 weeks, from a usual {usual:,.0f}"
    if PACKING_UP.search(event) and now >= 3 * max(usual, expected) and now - usual >= 10:
        return f"Use of “{name}” rose to {now:,.0f} in 4 weeks, from a usual {usual:,.0f}"
    return None


def say_dropped(facts: Facts) -> str | None:
    """The most used kind of action that has fallen away."""
    usual = {name[12:]: facts[name] for name in facts.row if name.startswith("event_usual:")}
    fell = [one for one in usual if facts[f"event_share:{one}"] * facts["events_28d"] < usual[one]]
    fell.sort(key=lambda event: -usual[event])
    return say_first(*(partial(say_event_moved, event) for event in fell))(facts)


say_less_use = say_first(
    say_silence, say_below_usual, say_fall("events", "Monthly actions", 5), say_quiet_week
)
say_narrower = say_first(
    say_less_use, say_fall("breadth", "Kinds of action used in a month", 3), say_fewer_kinds
)
MEASURES = {
    "events": ("Actions", say_less_use),
    "active_days": (
        "Active days",
        say_first(say_silence, say_fall("active_days", "Active days a month", 3), say_few_days),
    ),
    "users": (
        "Active users",
        say_first(say_silence, say_fall("users", "Monthly active users", 2), say_idle_seats),
    ),
    "breadth": (
        "Kinds of action used",
        say_narrower,
    ),
}

FEATURES = [
    *(
        declare(f"{measure}_{days}d", label=f"{label} in {days} days", say=say)
        for measure, (label, say) in MEASURES.items()
        for days in (7, 30, 90)
    ),
    *(
        declare(f"{measure}_change", label=f"{label} against 8 weeks earlier", say=say)
        for measure, (label, say) in MEASURES.items()
    ),
    declare("events_trend_2w", label="Recent use against its own usual", say=say_less_use),
    declare("events_trend_6w", label="Longer trend against its own usual", say=say_less_use),
    declare("breadth_lately", label="Kinds of action in a recent week", say=say_narrower),
    declare("breadth_trend", label="Kinds of action against its own usual", say=say_narrower),
    declare("event_mix_shift", label="Change in the mix of actions", say=say_dropped, topic="mix"),
    declare("usual_weekly_events", label="Usual actions a week"),
    declare("days_since_use", label="Days since last use", say=say_silence),
    declare("main_users_quiet", label="Main users gone quiet", say=say_main_user_quiet),
    declare("absent_share", label="Share of use lost with absent users", say=say_absent),
    declare("events_per_user", label="Actions per active user", say=say_less_use),
    declare("events_per_seat", label="Actions per seat in a week", say=say_less_use),
    declare("seat_use", label="Share of seats in use", say=say_idle_seats),
]


def declare_source(source: str) -> list[Feature]:
    def say(facts: Facts) -> str | None:
        now, usual = facts[f"source_now:{source}"], facts[f"source_usual:{source}"]
        if now <= 0.5 * usual * allow_season(facts, "28d") and usual - now >= 8:
            actions = count_things(now, "action")
            return f"Use on {source} fell to {actions} in 4 weeks, from a usual {usual:,.0f}"
        return None

    return [
        declare(f"source_now:{source}", label=f"Actions on {source} in 4 weeks", say=say),
        declare(f"source_change:{source}", label=f"Use on {source} against its usual", say=say),
    ]


def declare_event(event: str) -> list[Feature]:
    label = f"Share of actions that are “{event}”"
    say = partial(say_event_moved, event)
    return [declare(f"event_share:{event}", label=label, say=say, topic="mix")]
