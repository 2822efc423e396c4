"""The wording model: which texts came before this company's own cancellations."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from pydantic import BaseModel
from scipy.optimize import minimize
from scipy.sparse import csr_array, hstack
from scipy.special import expit

from scoring.core.tone.encoders import BUCKETS, encode_texts
from scoring.core.tone.lexicon import MOST_RISK, read_tone

SOURCES = ("ticket", "note")
PENALTY = 3.0
RAREST_TERM = 5
"""In texts. A rarer term teaches nothing, and may be somebody's name."""
MOST_TERMS = 20_000
PROBES = ("The export is broken again, and we may cancel", "Thanks, the team is happy with it")


class Wording(BaseModel, frozen=True):
    """Logistic regression on a text's vector, its tone by the lexicon, and its source.

    A score is the log of how many times a text multiplies the usual odds of leaving.
    """

    places: tuple[int, ...] = ()
    weights: tuple[float, ...] = ()
    intercept: float = 0

    def score(self, columns: csr_array) -> np.ndarray:
        """`columns` are from `join_columns`."""
        return columns @ self.spread() + self.intercept

    def spread(self) -> np.ndarray:
        weights = np.zeros(BUCKETS + 2)
        weights[list(self.places)] = self.weights
        return weights

    def score_probes(self, encoder: str) -> np.ndarray:
        """Scores of two sentences of our own, for the contract test."""
        tones = np.array([read_tone(probe).risk for probe in PROBES])
        return self.score(join_columns(encode_texts(encoder, PROBES), tones, np.arange(2)))

    @classmethod
    def average(cls, models: Sequence[Self]) -> Self:
        weights = np.mean([model.spread() for model in models], axis=0).round(4)
        places = np.flatnonzero(weights)
        intercept = np.mean([model.intercept for model in models])
        return cls(places=places.tolist(), weights=weights[places].tolist(), intercept=intercept)


def join_columns(vectors: csr_array, tones: np.ndarray, sources: np.ndarray) -> csr_array:
    return hstack([vectors, csr_array(np.c_[tones / MOST_RISK, sources])], format="csr")


def fit_wording(columns: csr_array, left: np.ndarray, stayed: np.ndarray, odds: float) -> Wording:
    """Each text has the weight of the account-weeks after it that `left`, and that `stayed`.

    `odds` are those of leaving among all account-weeks, with a text or without.
    """
    used = left + stayed > 0
    columns, left, stayed = columns[used], left[used], stayed[used]
    if not left.any() or not stayed.any():
        return Wording()
    counts = np.bincount(columns.indices)
    places = np.sort(np.argsort(-counts, kind="stable")[:MOST_TERMS])
    places = places[counts[places] >= RAREST_TERM]
    columns, total = columns[:, places], left + stayed
    base = np.log(left.sum() / stayed.sum())
    # The search needs several times fewer steps when every column has the same curvature.
    scale = (columns.power(2).T @ total * expit(base) * expit(-base) + PENALTY) ** -0.5

    def measure(point: np.ndarray) -> tuple[float, np.ndarray]:
        weights = point * scale
        scores = columns @ weights + base
        loss = total @ np.logaddexp(0, scores) - left @ scores + PENALTY * weights @ weights / 2
        return loss, (columns.T @ (total * expit(scores) - left) + PENALTY * weights) * scale

    options = {"maxiter": 30, "ftol": 1e-5}
    found = minimize(measure, 0 * scale, jac=True, method="L-BFGS-B", options=options).x
    weights = (found * scale).tolist()
    return Wording(places=places.tolist(), weights=weights, intercept=base - np.log(odds))
