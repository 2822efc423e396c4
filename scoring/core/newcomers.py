"""Accounts too new for the model: it has no history to read, so the rule ranks them."""

import numpy as np
import pandas as pd
from scipy.special import expit

from scoring.core.learners.encoding import squash
from scoring.core.learners.rule import Rule

PRIOR_LEAVERS = 5


def find_newcomers(features: pd.DataFrame, kind: str) -> np.ndarray:
    """Subscribers with under four weeks of both paying and use, and buyers of under two weeks."""
    if kind == "orders" and "customer_days" in features:
        return (features["customer_days"] < 14).to_numpy()
    if kind == "subscription" and "events_28d" in features:
        return ((features["tenure_days"] < 28) & features["events_28d"].isna()).to_numpy()
    return np.zeros(len(features), bool)


def fit_newcomer_rule(
    rule: Rule, results: np.ndarray, labels: np.ndarray, weights: np.ndarray
) -> Rule:
    """`rule`, moved to the churn of past newcomers so that their risks compare with the model's.

    `results` are the expression's for those rows. A few of them move it only a little.
    """
    risks = expit(rule.intercept + rule.slope * squash(np.nan_to_num(results, nan=rule.fill)))
    left, stayed = (
        (weights @ real + PRIOR_LEAVERS) / (weights @ expected + PRIOR_LEAVERS)
        for real, expected in ((labels, risks), (1 - labels, 1 - risks))
    )
    return rule.model_copy(update={"intercept": rule.intercept + float(np.log(left / stayed))})
