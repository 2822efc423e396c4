"""Usage features. Sources and events are the company's own, so each gets features by name."""

from functools import partial

from scoring.core.features.feature import Facts, Feature, Sentence, count_things, say_first

declare = partial(Feature, group="usage")


def say_silence(facts: Facts) -> str | None:
    days = facts["days_since_use"]
    if days >= 182:
        return "No activity for six months or more"
    return f"No activity for {days:.0f} days" if days >= 10 else None


def say_fall(measure: str, subject: str, least: int) -> Sentence:
    """A fall of a quarter or more, and of at least `least`, in a 30-day count over 8 weeks."""

    def say(facts: Facts) -> str | None:
        before, now = facts[f"{measure}_before"], facts[f"{measure}_30d"]
        if now <= 0.75 * before and before - now >= least:
            return f"{subject} fell from {before:,.0f} to {now:,.0f} in 8 weeks"
        return None

    return say


def say_below_usual(facts: Facts) -> str | None:
    usual, now = 4 * facts["usual_weekly_events"], facts["events_28d"]
    if now <= 0.7 * usual and usual - now >= 5:
        return f"{count_things(now, 'action')} in the last 4 weeks, against a usual {usual:,.0f}"
    return None


def say_quiet_week(facts: Facts) -> str | None:
    usual, now = facts["usual_weekly_events"], facts["events_7d"]
    if now <= 0.4 * usual and usual - now >= 5:
        return f"{count_things(now, 'action')} last week, against a usual {usual:,.0f}"
    return None


def say_few_days(facts: Facts) -> str | None:
    days = facts["active_days_30d"]
    return f"Active on only {days:.0f} of the last 30 days" if 0 < days <= 4 else None


def say_idle_seats(facts: Facts) -> str | None:
    users, seats = facts["users_30d"], facts["seats"]
    if seats >= 3 and users <= seats / 2:
        return f"{users:,.0f} of {seats:,.0f} seats used in the last 30 days"
    return None


def say_main_user_quiet(facts: Facts) -> str | None:
    if facts["main_users_quiet"] > 0 and facts["days_since_use"] <= 14:
        return "A main user has not been active for over 14 days"
    return None


say_less_use = say_first(
    say_silence, say_below_usual, say_fall("events", "Monthly actions", 5), say_quiet_week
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
        say_first(say_silence, say_fall("breadth", "Kinds of action used in a month", 2)),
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
    declare("usual_weekly_events", label="Usual actions a week"),
    declare("days_since_use", label="Days since last use", say=say_silence),
    declare("main_users_quiet", label="Main users gone quiet", say=say_main_user_quiet),
    declare("seat_use", label="Share of seats in use", say=say_idle_seats),
]


def declare_source(source: str) -> list[Feature]:
    def say(facts: Facts) -> str | None:
        now, usual = facts[f"source_now:{source}"], facts[f"source_usual:{source}"]
        if now <= 0.6 * usual and usual - now >= 8:
            return (
                f"Use on {source} fell to {now:,.0f} actions in 4 weeks, from a usual {usual:,.0f}"
            )
        return None

    return [
        declare(f"source_now:{source}", label=f"Actions on {source} in 4 weeks", say=say),
        declare(f"source_change:{source}", label=f"Use on {source} against its usual", say=say),
    ]


def declare_event(event: str) -> list[Feature]:
    def say(facts: Facts) -> str | None:
        events = facts["events_28d"]
        if facts[f"event_share:{event}"] == 0 and events >= 20:
            return f"No “{event}” among {events:,.0f} actions in the last 4 weeks"
        return None

    return [declare(f"event_share:{event}", label=f"Share of actions that are “{event}”", say=say)]
