"""Reasons: facts about an account, picked by how much they raised its score."""

import pandas as pd

from scoring.core.artifact import Artifact
from scoring.core.features import GROUPS, describe_feature
from scoring.core.features.contract import spell_renewal
from scoring.core.features.feature import Facts, Feature, count_things

MOST_REASONS = 3
LEAST_EFFECT = 0.01
"""In log-odds. A feature that did less for the score is no reason."""

Reason = dict[str, str]


def write_reasons(
    artifact: Artifact, rows: pd.DataFrame, features: pd.DataFrame, currency: str, large: float
) -> list[list[Reason]]:
    """One to three reasons for each of `rows`. An account is large from the value `large` up."""
    if rows.empty:
        return []
    effects = artifact.explain(rows, features)
    declared = {
        name: describe_feature(name, artifact.kind, artifact.typical.get(name)) for name in effects
    }
    if artifact.kind != "table":
        effects = effects[[name for name in effects if declared[name].group != "columns"]]
    reasons = []
    records = zip(
        effects.to_dict("records"), features.to_dict("records"), rows["value"], strict=True
    )
    for effect, row, value in records:
        facts = Facts(row, currency)
        raised = [name for name in effect if effect[name] >= LEAST_EFFECT]
        picked = pick_reasons(
            [declared[name] for name in sorted(raised, key=lambda n: (-effect[n], n))], facts
        )
        reasons.append(picked or [describe_stake(facts, value, large)])
    return reasons


def pick_reasons(candidates: list[Feature], facts: Facts) -> list[Reason]:
    """The strongest fact of each group, then put in the order of what a caller can act on."""
    picked: dict[str, Reason] = {}
    for feature in candidates:
        topic = feature.topic or feature.group
        if topic not in picked and (text := feature.say(facts)):
            picked[topic] = {"feature": feature.name, "group": feature.group, "text": text}
        if len(picked) == MOST_REASONS:
            break
    return sorted(picked.values(), key=lambda reason: GROUPS.index(reason["group"]))


def describe_stake(facts: Facts, value: float, large: float) -> Reason:
    """The reason for an account that shows no warning sign, and ranks on what it is worth."""
    parts = []
    if value > 0:
        worth = f"{facts.spell_money(value)} a year"
        parts.append(f"Large account at {worth}" if value >= large else f"Worth {worth}")
    if facts["days_to_renewal"] >= 0:
        parts.append(spell_renewal(facts["days_to_renewal"]))
    elif facts["days_since_order"] >= 0:
        parts.append(f"last ordered {count_things(facts['days_since_order'], 'day')} ago")
    text = ", ".join(parts) or "No single warning sign, but it ranks above those not listed"
    return {"feature": "value", "group": "value", "text": text[0].upper() + text[1:]}
