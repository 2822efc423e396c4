"""Reasons: facts about an account, picked by how much they raised its score."""

from dataclasses import replace

import numpy as np
import pandas as pd

from scoring.core.artifact import Artifact
from scoring.core.features import GROUPS, describe_feature
from scoring.core.features.contract import spell_renewal
from scoring.core.features.feature import Facts, Feature, count_things
from scoring.core.features.orders import spell_due

MOST_REASONS = 3
LEAST_EFFECT = 0.02
"""In log-odds. A subject that did less for the score is no reason."""
AGES = ("tenure_days", "customer_days")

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
    for name in declared.keys() & artifact.twins.keys():
        declared[name] = replace(declared[name], topic=artifact.twins[name])
    if artifact.kind != "table":
        effects = effects[[name for name in effects if declared[name].group != "columns"]]
    topics = effects.T.groupby([declared[name].subject for name in effects]).transform("sum").T
    # Features that measure one thing share its credit, so a subject is judged by their sum.
    order = np.lexsort((-effects.to_numpy(), -topics.to_numpy()))
    raised = (topics >= LEAST_EFFECT).to_numpy()
    ordered = [declared[name] for name in effects]
    new = artifact.find_newcomers(features)
    reasons = []
    for at, (row, value) in enumerate(zip(features.to_dict("records"), rows["value"], strict=True)):
        facts = Facts(row, currency)
        picked = pick_reasons([ordered[place] for place in order[at] if raised[at, place]], facts)
        if new[at]:
            picked = [reason for reason in picked if reason["feature"] not in AGES]
            picked = [*picked[: MOST_REASONS - 1], describe_newcomer(facts)]
        elif all(reason["group"] == "contract" for reason in picked):
            dated = any(declared[reason["feature"]].subject == "renewal" for reason in picked)
            picked.append(describe_stake(facts, value, large, dated))
        reasons.append(picked)
    return reasons


def pick_reasons(candidates: list[Feature], facts: Facts) -> list[Reason]:
    """The strongest fact on each subject, then put in the order of what a caller can act on."""
    picked: dict[str, Reason] = {}
    for feature in candidates:
        if feature.subject not in picked and (text := feature.tell(facts)):
            picked[feature.subject] = {
                "feature": feature.name,
                "group": feature.group,
                "text": text,
            }
        if len(picked) == MOST_REASONS:
            break
    return sorted(picked.values(), key=lambda reason: GROUPS.index(reason["group"]))


def describe_newcomer(facts: Facts) -> Reason:
    subscribes = facts["tenure_days"] >= 0
    name, group = ("tenure_days", "contract") if subscribes else ("customer_days", "orders")
    age = count_things(facts[name], "day")
    text = f"A customer for only {age}: too new for the model, so ranked by the rule"
    return {"feature": name, "group": group, "text": text}


def describe_stake(facts: Facts, value: float, large: float, dated: bool = False) -> Reason:
    """What is at stake in an account that shows no warning sign, and how it stands.

    `dated` says that another reason already gives its renewal.
    """
    parts = []
    if value > 0:
        worth = f"{facts.spell_money(value)} a year"
        parts.append(f"Large account at {worth}" if value >= large else f"Worth {worth}")
    if facts["days_to_renewal"] >= 0 and not dated and facts["term_months"] != 1:
        parts.append(spell_renewal(facts["days_to_renewal"]))
    elif facts["tenure_days"] >= 365:
        parts.append(f"a customer for over {count_things(facts['tenure_days'] // 365, 'year')}")
    elif facts["tenure_days"] > 91 and not dated:
        parts.append(f"a customer for {facts['tenure_days'] // 30.5:.0f} months")
    if facts["users_30d"] > 0:
        parts.append(f"{count_things(facts['users_30d'], 'user')} active in the last 30 days")
    if facts["usual_gap_days"] > 0 and facts["days_since_order"] > 0:
        parts.append(f"orders about every {count_things(facts['usual_gap_days'], 'day')}")
        parts.append(spell_due(facts))
    text = ", ".join(parts) or "No single warning sign, but it ranks above those not listed"
    return {"feature": "value", "group": "value", "text": text[0].upper() + text[1:]}
