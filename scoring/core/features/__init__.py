"""Every feature, declared once: its name, its group, a label to read and a sentence for callers.

The values come from the SQL file of the same group.
"""

from scoring.core.features import billing, contract, orders, support, tone, usage
from scoring.core.features.columns import declare_column
from scoring.core.features.feature import Feature

GROUPS = ("notes", "support", "usage", "billing", "orders", "columns", "contract")
"""In the order of what a caller can do about them."""

DECLARED = {
    feature.name: feature
    for group in (usage, support, tone, billing, contract, orders)
    for feature in group.FEATURES
}


def find_feature(name: str) -> Feature | None:
    """The built-in feature called `name`. The SQL's other columns are only facts for sentences."""
    prefix, colon, own_name = name.partition(":")
    if not colon:
        return DECLARED.get(name)
    declare = usage.declare_source if prefix.startswith("source_") else usage.declare_event
    return next((feature for feature in declare(own_name) if feature.name == name), None)


def describe_feature(
    name: str, kind: str = "subscription", typical: float | None = None
) -> Feature:
    """The feature called `name` in a business of this kind."""
    return (kind != "table" and find_feature(name)) or declare_column(name, typical)
