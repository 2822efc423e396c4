"""Simulated experiments in which every account's true uplift is known."""

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from accounts.core.simulation import Shape, simulate
from scoring.core.uplift.experiment import COLUMNS, Experiment

VARIED = ("segments", "smooth", "flat_gain", "odds")
UNIFORM = ("none", "same_rate", "same_points")


def simulate_experiment(
    effect: str, accounts: int, seed: int, treated_share: float = 0.5
) -> pd.DataFrame:
    """A `snapshots` table with `treated`, and the hidden `true_risk` and `true_uplift`.

    About a fifth leave. Five of the ten numbers set the risk, and the rest are noise but for what
    the effect takes from them.
    """
    random = np.random.default_rng([seed, accounts])
    x = random.normal(size=(10, accounts))
    plan = random.choice(["basic", "plus", "pro"], accounts)
    risk = 0.06 + 0.9 * expit(-2.1 + 0.9 * x[0] - 0.6 * x[1] + 0.4 * x[2] * x[3] + 0.3 * x[4])
    uplift = {
        # The riskiest are lost causes, one group can be saved, and calls drive one plan away.
        "segments": risk * (0.6 * (x[5] > 0.3) * (x[0] < 1) - 0.1 * (plan == "basic") * (1 - risk)),
        "smooth": risk * 0.7 * expit(2 * x[5] - 1.5 * x[0] - 0.5),
        "flat_gain": np.minimum(risk, 0.12) * (x[5] > 0.5),
        "odds": risk - expit(logit(risk) - 0.4 - 0.5 * x[5] + 0.4 * x[0]),
        "none": 0 * risk,
        "same_rate": 0.3 * risk,
        "same_points": 0.05 + 0 * risk,
    }[effect]
    treated = random.random(accounts) < treated_share
    return pd.DataFrame(
        {
            "account_id": [f"{seed}-{number}" for number in range(accounts)],
            "churned": (random.random(accounts) < risk - treated * uplift).astype(int),
            "treated": treated.astype(int),
            "value": random.lognormal(7, 0.8, accounts).round(),
            **{f"x{at}": column.round(4) for at, column in enumerate(x)},
            "plan": plan,
            "true_risk": risk,
            "true_uplift": uplift,
        }
    )


def simulate_company(accounts: int, seed: int) -> pd.DataFrame:
    """The same table from one Monday of the simulated company, whose truth rests on moods that no
    column shows."""
    tables = simulate("table", accounts, 1, seed, shape=Shape(usage=4), truth=True)
    table, truth = tables["snapshots"].drop(columns="snapshot_date"), tables["truth"]
    treated = np.random.default_rng(seed).random(len(table)) < 0.5
    return table.assign(
        treated=treated.astype(int),
        churned=np.where(treated, truth["would_leave_if_called"], truth["would_leave"]).astype(int),
        true_uplift=(truth["risk"] - truth["risk_if_called"]).to_numpy(),
    )


def simulate_confounding(accounts: int, seed: int) -> tuple[pd.DataFrame, float]:
    """Accounts in trouble get a discount, which helps, but less than their trouble harms.

    Returns a `snapshots` table, and the discount's true effect on the chance of leaving.
    """
    random = np.random.default_rng(seed)
    trouble, noise = random.normal(size=(2, accounts))
    discount = random.random(accounts) < expit(1.2 * trouble - 0.3)
    without, with_it = (expit(-1.8 + 1.3 * trouble - 0.6 * given) for given in (0, 1))
    table = {
        "account_id": [f"c{number}" for number in range(accounts)],
        "churned": (random.random(accounts) < np.where(discount, with_it, without)).astype(int),
        "discount": discount.astype(int),
        "trouble": trouble.round(4),
        "noise": noise.round(4),
    }
    return pd.DataFrame(table), float(np.mean(with_it - without))


def frame_experiment(table: pd.DataFrame, with_risk: bool = False) -> Experiment:
    """As imported or, `with_risk`, as Callsheet's own episodes under a perfect risk model."""
    rows = table.assign(
        week=pd.Timestamp("2026-03-02"),
        family=table["account_id"],
        chance=table["treated"].mean(),
        label=table["churned"],
        risk=table["true_risk"] if with_risk else np.nan,
    )
    features = table.filter(regex="^x|plan")
    return Experiment("episodes" if with_risk else "imported", rows[COLUMNS], features)
