"""Which rule stands for the team: its own, or a default for the kind of business."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from pandas.api.types import is_numeric_dtype
from sqlglot import exp

from accounts.core.errors import Refused
from accounts.core.settings import Settings
from accounts.core.sql import quote_name
from scoring.core.dataset import Dataset
from scoring.core.learners.rule import evaluate_rule, write_default_rule
from scoring.core.validation.metrics import measure_auc


def choose_rule(
    dataset: Dataset, settings: Settings, names: Sequence[str], audit: Sequence[dict[str, Any]]
) -> str:
    """The rule as an expression. A table's default is its most telling honest column."""
    spellings = {name.lower(): name for name in dataset.names}
    if column := spellings.get(settings.rule.strip().strip('"').lower()):
        return write_column_rule(dataset, column)
    if settings.rule:
        evaluate_rule(settings.rule, dataset.features[dataset.names][:100])
        return settings.rule
    if dataset.kind != "table":
        return write_default_rule(dataset.kind, dataset.names)
    honest = [found["column"] for found in audit if found["column"] in names]
    if not honest:
        cause = dataset.shortage or "Every column is constant or gives the answer away"
        raise Refused(
            f"{cause}, so there is nothing to rank by. Import rows of both leavers and stayers, "
            "or name a column of health scores with `callsheet configure rule=COLUMN`."
        )
    return write_column_rule(dataset, honest[0])


def write_column_rule(dataset: Dataset, name: str) -> str:
    """One column as a rule, turned so that higher is riskier.

    Past outcomes say which way round it is. Without any, a user's own column is read as a health
    score, where low is risky.
    """
    rows = dataset.rows
    seen = rows["week"].isin(dataset.split.test.fit) if dataset.split else rows["label"].notna()
    column, labels = dataset.features[name][seen], rows["label"][seen]
    if not is_numeric_dtype(column):
        excess = (labels - labels.mean()).groupby(column).sum()
        if excess.empty:
            raise Refused(f"{name} holds text, so the rule must say which value: {name} = 'red'.")
        return f"{quote_name(name)} = {exp.Literal.string(excess.idxmax()).sql('duckdb')}"
    known = np.isfinite(column)
    auc = measure_auc(labels[known].to_numpy(), column[known].to_numpy())
    rises = dataset.kind != "table" if auc is None else auc >= 0.5
    return quote_name(name) if rises else f"-{quote_name(name)}"
