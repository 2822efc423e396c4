"""From a model's log-odds to a probability that can be taken at its word."""

from typing import Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel
from scipy.special import expit

from scoring.core.calls import count_churn, read_stands_for
from scoring.core.validation.metrics import compare_means, measure_losses

Method = Literal["none", "temperature", "platt", "isotonic"]
METHODS: tuple[Method, ...] = ("temperature", "platt", "isotonic")


class Calibrator(BaseModel, frozen=True):
    method: Method = "none"
    slope: float = 1
    intercept: float = 0
    knots: tuple[tuple[float, float], ...] = ((0, 0), (1, 1))

    def apply(self, scores: np.ndarray) -> np.ndarray:
        raw, calibrated = np.transpose(self.knots)
        return np.interp(expit(self.slope * scores + self.intercept), raw, calibrated)


def fit_calibrator(
    method: Method, scores: np.ndarray, labels: np.ndarray, weights: np.ndarray | None = None
) -> Calibrator:
    """No method can turn the ranking round."""
    from sklearn.isotonic import IsotonicRegression
    from sklearn.linear_model import LogisticRegression

    if method == "none":
        return Calibrator()
    if method == "isotonic":
        # Centred isotonic regression (Oron and Flournoy, 2017): joining the steps' centres
        # keeps accounts on one step in their order.
        raw = expit(scores)
        steps = (
            IsotonicRegression(y_min=1e-4, y_max=1 - 1e-4).fit(raw, labels, weights).predict(raw)
        )
        centres = pd.Series(raw).groupby(steps).mean()
        inner = zip(centres.tolist(), centres.index.tolist(), strict=True)
        return Calibrator(method=method, knots=((0, 0), *inner, (1, 1)))
    line = LogisticRegression(C=1e4, fit_intercept=method == "platt", solver="newton-cholesky")
    line.fit(scores[:, None], labels, sample_weight=weights)
    slope, intercept = line.coef_[0, 0], line.intercept_[0]
    if slope < 1e-3:
        rate = np.average(labels, weights=weights)
        slope, intercept = 1e-3, np.log(rate / (1 - rate))
    return Calibrator(method=method, slope=slope, intercept=intercept)


def choose_calibration(rows: pd.DataFrame, scores: np.ndarray, first_half: np.ndarray) -> Method:
    """The method that, fitted on either half of `rows`, clearly lowers the other's log loss.

    One that helps in one direction only has learnt an unusual month, and loses to "none".
    """
    labels, weights, churn = rows["label"].to_numpy(), read_stands_for(rows), count_churn(rows)
    halves = (first_half, ~first_half)
    if any(len(set(labels[half])) < 2 for half in halves):
        return "none"
    plain = measure_losses(churn, expit(scores))
    chosen: Method = "none"
    best = plain
    for method in METHODS:
        losses = np.empty_like(plain)
        for half in halves:
            calibrator = fit_calibrator(method, scores[~half], labels[~half], weights[~half])
            losses[half] = measure_losses(churn[half], calibrator.apply(scores[half]))
        gain, error = compare_means(best, losses, rows["account_id"])
        if gain > 2 * error and all(losses[half].mean() < plain[half].mean() for half in halves):
            chosen, best = method, losses
    return chosen
