"""What a feature is, and the phrases that its sentences share."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from babel.numbers import format_currency


class MissingFact(Exception):
    """A sentence would quote a number that is not known, as when part of a source is stale."""


class Missing(float):
    def __format__(self, spec: str) -> str:
        raise MissingFact


class Facts:
    """One account's row. A missing number is NaN, so every comparison with it is false."""

    def __init__(self, row: Mapping[Any, Any], currency: str = "") -> None:
        self.row = row
        self.currency = currency

    def __getitem__(self, name: str) -> Any:
        value = self.row.get(name, float("nan"))
        return value if value == value else Missing("nan")

    def spell_money(self, amount: float) -> str:
        if not self.currency or isinstance(amount, Missing):
            return f"{amount:,.0f}"
        return format_currency(amount, self.currency, "¤#,##0", locale="en", currency_digits=False)


Sentence = Callable[[Facts], str | None]
"""Gives a fact worth telling a caller, or None where the account's numbers show none."""


def say_nothing(facts: Facts) -> None:
    """The Sentence of a feature that helps the model but would tell a caller nothing."""


@dataclass(frozen=True)
class Feature:
    name: str
    group: str
    label: str
    say: Sentence = say_nothing
    topic: str = ""
    """Splits a group whose features can give a caller more than one distinct reason."""

    @property
    def subject(self) -> str:
        return self.topic or self.group

    def tell(self, facts: Facts) -> str | None:
        """Its sentence, unless that would quote a missing number."""
        try:
            return self.say(facts)
        except MissingFact:
            return None


def count_things(count: float, thing: str) -> str:
    """ "1 ticket", "3 tickets"."""
    if math.isnan(count):
        raise MissingFact
    return f"{count:,.0f} {thing}{'' if round(count) == 1 else 's'}"


def say_first(*sentences: Sentence) -> Sentence:
    """The first of `sentences` that has something to say."""
    return lambda facts: next(filter(None, (say(facts) for say in sentences)), None)


def say_count(name: str, thing: str, ending: str, least: int = 1) -> Sentence:
    """ "3 tickets in the last 30 days", from `least` on."""
    return lambda facts: (
        f"{count_things(facts[name], thing)} {ending}" if facts[name] >= least else None
    )
