"""Features that the user built: the extra columns of `snapshots`."""

import re

import pandas as pd

from scoring.core.features.feature import Facts, Feature


def declare_column(name: str, typical: float | None = None) -> Feature:
    """`typical` is the column's median in training, for a numeric column."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[_\s]+", " ", name).split()
    spaced = " ".join(word if word.isupper() and len(word) < 4 else word.lower() for word in words)
    label = spaced[:1].upper() + spaced[1:]

    def say(facts: Facts) -> str | None:
        value = facts[name]
        if pd.isna(value) or value == typical:
            return None
        if isinstance(value, str):
            return f"{label}: {value}"
        against = "" if typical is None else f", against a typical {spell_number(typical)}"
        return f"{label} is {spell_number(value)}{against}"

    # Nothing is known of how a user's own columns relate, so each is a topic.
    return Feature(name, "columns", label, say, topic=name)


def spell_number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
