"""Tone features. A `_wording` feature exists only under a model that has learnt from outcomes."""

from scoring.core.features.feature import Facts, Feature, Sentence, count_things

LINES = ("ticket_line", "note_line")
"""The facts that hold somebody's own words."""


def say_line(source: str, opening: str) -> Sentence:
    def say(facts: Facts) -> str | None:
        line, days = facts[f"{source}_line"], facts[f"{source}_line_days"]
        if isinstance(line, str):
            return f"{opening} {count_things(days, 'day')} ago: “{line}”"
        return None

    return say


say_ticket, say_note = say_line("ticket", "Wrote to support"), say_line("note", "Noted")

FEATURES = [
    Feature("ticket_tone", "support", "Tone of recent tickets", say_ticket, topic="wrote"),
    Feature("ticket_wording", "support", "Tickets worded like leavers'", say_ticket, topic="wrote"),
    Feature("note_tone", "notes", "Tone of recent notes", say_note),
    Feature("note_wording", "notes", "Notes worded like those on leavers", say_note),
]
