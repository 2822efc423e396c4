"""What the `rule` setting may say."""

import sqlglot
from sqlglot import exp

from accounts.core.errors import Refused

ARITHMETIC = (exp.Add, exp.Sub, exp.Mul, exp.Div, exp.Neg)
CONDITIONS = (
    *(exp.GT, exp.GTE, exp.LT, exp.LTE, exp.EQ, exp.NEQ, exp.In, exp.Between, exp.Is),
    *(exp.And, exp.Or, exp.Not),
)
ALLOWED = (
    *ARITHMETIC,
    *CONDITIONS,
    *(exp.Column, exp.Identifier, exp.Literal, exp.Boolean, exp.Null, exp.Paren, exp.Case, exp.If),
    *(exp.Coalesce, exp.Least, exp.Greatest, exp.Abs, exp.Ln, exp.Sqrt),
)


def parse_rule(expression: str) -> exp.Expr:
    """Only arithmetic, comparisons and a few functions get through: a rule cannot run a query."""
    try:
        tree = sqlglot.parse_one(expression, dialect="duckdb")
    except (sqlglot.errors.SqlglotError, RecursionError):
        raise Refused(
            f"The rule “{expression}” cannot be read. Write an expression such as "
            "`days_since_use > 14 and tickets_30d >= 2`, with double quotes round a name that "
            "has spaces."
        ) from None
    for node in tree.walk():
        if not isinstance(node, ALLOWED):
            raise Refused(
                f"A rule cannot contain “{node.sql('duckdb')}”. It may use features, numbers, "
                "'text', + - * /, comparisons, and, or, not, case, coalesce, least, greatest, "
                "abs, ln and sqrt."
            )
    return tree
