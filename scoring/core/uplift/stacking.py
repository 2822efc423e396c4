"""Averaging the learners by how they do on rows that they were not fitted on."""

import numpy as np
from scipy.optimize import nnls

BLOCKS = 100
RESAMPLES = 40


def stack_learners(guesses: np.ndarray, effects: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """A weight for each column of `guesses`, then an intercept, by bagged least squares.

    No learner's weight is negative. That of the last column, the risk, may be. Bagging spreads
    the weight over learners that the data cannot tell apart, and leaves it on a clear winner.
    """
    level = np.ones((len(effects), 1))
    table = np.hstack([guesses, level, -guesses[:, -1:], -level, effects[:, None]])
    table *= np.sqrt(weights)[:, None]
    # Each block's triangular factor stands for its rows in any sum of squares.
    blocks = [np.linalg.qr(table[at::BLOCKS], mode="r") for at in range(min(BLOCKS, len(table)))]
    found = np.zeros(table.shape[1] - 1)
    for luck in np.random.default_rng(0).exponential(size=(RESAMPLES, len(blocks))):
        sample = np.vstack([block * root for block, root in zip(blocks, luck**0.5, strict=True)])
        found += nnls(sample[:, :-1], sample[:, -1], maxiter=1000)[0] / RESAMPLES
    return np.concatenate([found[:-4], found[-4:-2] - found[-2:]])
