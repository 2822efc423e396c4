import numpy as np
import pandas as pd
import pytest

from accounts.core.errors import Refused
from scoring.core.learners.rule import evaluate_rule

FEATURES = pd.DataFrame(
    {"days": [20, 3, np.nan], "Open Tickets": [2.0, 2, 0], "plan": ["basic", "pro", None]}
)


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ('days > 14 and "open tickets" >= 2', [1, 0, 0]),
        ("(days > 14) * 2 + (plan == 'pro')", [2, 1, 0]),
        ("-days", [-20, -3, np.nan]),
        ('days / "Open Tickets" - 1 / 0', [np.nan] * 3),
        ("case when plan in ('basic') then 5 else coalesce(days, 1) end", [5, 3, 1]),
    ],
)
def test_a_rule_is_an_expression_over_features(rule, expected):
    assert evaluate_rule(rule, FEATURES).tolist() == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("dayz > 3", "names dayz, which is not a feature"),
        ("days >", "cannot be read"),
        ("(select 1) + days", "cannot contain"),
        ("days; select 1", "cannot contain"),
        ("plan + 1", "cannot be worked out"),
        ("1", "names no feature"),
    ],
)
def test_a_bad_rule_is_refused_with_its_cause(rule, cause):
    with pytest.raises(Refused, match=cause):
        evaluate_rule(rule, FEATURES)
