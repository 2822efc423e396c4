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
        return f"{label}: {spell_number(value)}{against}"

    # Each of a user's own columns is a topic, unless training finds it to be another's twin.
    return Feature(name, "columns", label, say, topic=name)


def find_twins(numbers: pd.DataFrame) -> dict[str, str]:
    """For each column that nearly repeats an earlier one in rank, the first such column."""
    alike = numbers.iloc[:: 1 + len(numbers) // 2000].rank().corr().abs() >= 0.85
    firsts = {name: str(alike[name].idxmax()) for name in alike if alike[name].any()}
    return {str(name): first for name, first in firsts.items() if first != name}


def spell_number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
