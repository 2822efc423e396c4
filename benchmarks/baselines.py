"""What a capable analyst would build instead, and intervals for comparing with it."""

from collections.abc import Callable, Iterator

import lightgbm
import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import betaln, expit, gammaln
from sklearn.linear_model import LogisticRegressionCV
from sklearn.model_selection import GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

Predict = Callable[[pd.DataFrame], np.ndarray]


def fit_boosting(features: pd.DataFrame, labels: pd.Series, accounts: pd.Series) -> Predict:
    """LightGBM, stopped early on a fifth of the accounts. Text columns must be categories."""
    fit, judge = (
        lightgbm.Dataset(features.iloc[part], labels.iloc[part])
        for part in next(GroupKFold(5).split(features, groups=accounts))
    )
    parameters = {"objective": "binary", "learning_rate": 0.05, "num_threads": 1, "verbosity": -1}
    stop = lightgbm.early_stopping(30, verbose=False)
    booster = lightgbm.train(parameters, fit, 1000, valid_sets=[judge], callbacks=[stop])
    return lambda some: np.asarray(booster.predict(some))


def fit_logistic(features: pd.DataFrame, labels: pd.Series, accounts: pd.Series) -> Predict:
    """On logarithms and dummies, with its penalty chosen across folds of accounts."""

    def expand(some: pd.DataFrame) -> pd.DataFrame:
        numbers = pd.get_dummies(some, dtype=float)
        return np.log1p(numbers.fillna(numbers.median()).clip(lower=0))

    folds = list(GroupKFold(5).split(features, groups=accounts))
    line = LogisticRegressionCV(
        Cs=7, cv=folds, scoring="neg_log_loss", l1_ratios=(0,), use_legacy_attributes=False
    )
    model = make_pipeline(StandardScaler(), line).fit(expand(features), labels)
    return lambda some: model.predict_proba(expand(some))[:, 1]


def fit_bg_nbd(customers: pd.DataFrame, horizon_days: int) -> Predict:
    """BG/NBD (Fader, Hardie and Lee, 2005), giving the chance of no order within the horizon.

    A customer has made `repeats` orders after the first, the `last` of them so many days after
    it, and is of `age` days.
    """

    def split_likelihood(logs: np.ndarray, some: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        r, alpha, a, b = np.exp(logs)
        x, last, age = some[["repeats", "last", "age"]].to_numpy(float).T
        common = gammaln(r + x) - gammaln(r) + r * np.log(alpha) - betaln(a, b)
        alive = common + betaln(a, b + x) - (r + x) * np.log(alpha + age)
        gone = common + betaln(a + 1, b + np.maximum(x - 1, 0)) - (r + x) * np.log(alpha + last)
        return alive, np.where(x > 0, gone, -np.inf)

    logs = minimize(
        lambda logs: -np.logaddexp(*split_likelihood(logs, customers)).mean(),
        np.log([1, 50, 1, 5]),
        bounds=[(-8, 8)] * 4,
    ).x

    def predict(some: pd.DataFrame) -> np.ndarray:
        r, alpha = np.exp(logs[:2])
        alive = expit(np.subtract(*split_likelihood(logs, some)))
        waits = (alpha + some["age"]) / (alpha + some["age"] + horizon_days)
        return 1 - alive * (1 - waits ** (r + some["repeats"])).to_numpy()

    return predict


def resample_accounts(accounts: pd.Series, draws: int = 400) -> Iterator[np.ndarray]:
    """Row weights for a bootstrap of accounts. They are the same on each call, so gaps pair up."""
    codes, random = pd.factorize(accounts)[0], np.random.default_rng(0)
    return (random.poisson(size=codes.max() + 1)[codes] for _ in range(draws))


def spell_interval(
    measure: Callable[[np.ndarray], float], accounts: pd.Series, form: str = ".3f"
) -> str:
    """`measure` takes row weights. The interval is 95%."""
    low, high = np.quantile([*map(measure, resample_accounts(accounts))], (0.025, 0.975))
    return f"{measure(np.ones(len(accounts))):{form}} ({low:{form}} to {high:{form}})"
