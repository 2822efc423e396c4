"""The team's own rule: a SQL expression over features, in which higher means riskier."""

from collections.abc import Collection
from typing import Literal

import duckdb
import numpy as np
import pandas as pd
from pydantic import BaseModel
from sqlglot import exp

from accounts.core.errors import Refused
from accounts.core.expressions import ARITHMETIC, CONDITIONS, parse_rule
from scoring.core.features import DECLARED
from scoring.core.learners.encoding import squash

DEFAULT_TERMS = {
    "subscription": {
        "events_trend_2w": "2 * greatest(0, 1 - coalesce(events_trend_2w, 1))",
        "days_since_use": "(days_since_use >= 14)",
        "tickets_30d": "0.25 * least(coalesce(tickets_30d, 0), 4)",
        "failed_invoices_30d": "0.5 * (failed_invoices_30d > 0)",
        "renewal_due": "coalesce(renewal_due, 0)",
        "tenure_days": "30 / (tenure_days + 180)",
    },
    "orders": {"order_days_90d": "-coalesce(order_days_90d, order_days_60d)"},
}


class Rule(BaseModel, frozen=True):
    """Ranks as the expression does. The line only turns its result into log-odds."""

    algorithm: Literal["rule"] = "rule"
    expression: str
    slope: float = 1
    intercept: float = 0
    fill: float = 0
    """The result for an account that the expression leaves blank."""

    def predict(self, features: pd.DataFrame) -> np.ndarray:
        results = np.nan_to_num(evaluate_rule(self.expression, features), nan=self.fill)
        return self.intercept + self.slope * squash(results)

    def explain(self, features: pd.DataFrame) -> pd.DataFrame:
        """A rule has no SHAP values: its own features come first, then any other fact."""
        own = {name.lower() for name in list_rule_features(self.expression)}
        weights = {name: (name.lower() in own) + 0.025 * (name in DECLARED) for name in features}
        return pd.DataFrame(weights, index=features.index)


def write_default_rule(kind: str, names: Collection[str]) -> str:
    return " + ".join(term for name, term in DEFAULT_TERMS[kind].items() if name in names)


def list_rule_features(expression: str) -> list[str]:
    return [column.name for column in parse_rule(expression).find_all(exp.Column)]


def evaluate_rule(expression: str, features: pd.DataFrame) -> np.ndarray:
    """A condition counts as 1 when it is true, and as 0 when it is false or unknown."""
    tree = parse_rule(expression)
    spellings = {name.lower(): name for name in features}
    used = list(dict.fromkeys(name.lower() for name in list_rule_features(expression)))
    unknown = [name for name in used if name not in spellings]
    if unknown or not used:
        problem = f"names {unknown[0]}, which is not a feature" if used else "names no feature"
        raise Refused(
            f"The rule {problem}. `callsheet export features` shows them all; "
            "`callsheet configure rule=` restores the default."
        )
    for node in list(tree.find_all(*CONDITIONS)):
        outer = node.parent
        while isinstance(outer, exp.Paren):
            outer = outer.parent
        if outer is None or isinstance(outer, ARITHMETIC):
            counted = exp.Case(ifs=[], default=exp.Literal.number(0))
            node.replace(counted)
            counted.append("ifs", exp.If(this=node, true=exp.Literal.number(1)))
            tree = counted if node is tree else tree
    with duckdb.connect(config={"enable_external_access": False}) as connection:
        connection.register("features", features[[spellings[name] for name in used]])
        try:
            query = f"SELECT CAST({tree.sql('duckdb')} AS DOUBLE) AS result FROM features"
            results = connection.execute(query).df()["result"].to_numpy(np.float64)
        except duckdb.Error as error:
            cause = str(error).splitlines()[0]
            raise Refused(f"The rule “{expression}” cannot be worked out. {cause}") from None
    return np.where(np.isinf(results), np.nan, results)
