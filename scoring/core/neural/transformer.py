"""A transformer over eight weeks of features, as plain JSON. It predicts 12 weekly hazards."""

from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from pydantic import BaseModel

from scoring.core.learners.encoding import Encoder
from scoring.core.learners.linear import Design
from scoring.core.neural import require_extra
from scoring.core.outlook import WEEKS
from scoring.core.outlook.clocks import read_clocks
from scoring.core.outlook.curves import find_rates, measure_exposure
from scoring.core.panel.history import STEPS, name_step

RENEWAL_EDGES = (0, 7, 14, 21, 28, 35, 49, 63, 91)
SILENCE_EDGES = (-14, -7, 0, 7)
"""In days from a silence as long as the horizon."""
CLOCK_OWNERS = (
    *["days_to_renewal"] * len(RENEWAL_EDGES),
    *["days_since_order"] * len(SILENCE_EDGES),
)


class Inputs(NamedTuple):
    """Centred, so that zeros are the average account of the training rows."""

    now: np.ndarray
    """By account and column."""
    past: np.ndarray
    """By account, weeks ago and column."""
    clocks: np.ndarray
    """By account, weeks ahead and column."""

    def take(self, places: Any) -> "Inputs":
        return Inputs(*(part[places] for part in self))


class Transformer(BaseModel, frozen=True):
    algorithm: Literal["transformer"] = "transformer"
    horizon_days: int
    now: Design
    step: Design
    clock_centres: tuple[float, ...] = (0,) * len(CLOCK_OWNERS)
    weights: dict[str, list[float]] = {}
    """The network's parameters by name, flattened."""

    @cached_property
    def network(self) -> Any:
        require_extra("torch")
        from scoring.core.neural.network import load_network

        return load_network(len(self.now.owners), len(self.step.owners), self.weights)

    def prepare(self, features: pd.DataFrame) -> Inputs:
        past = []
        for ago in range(STEPS):
            names = [name_step(name, ago) for name in self.step.encoder.names]
            past.append(self.step.build(Encoder(names=names, levels={}).encode(features)))
        clocks = np.empty((len(features), WEEKS, len(CLOCK_OWNERS)), np.float32)
        for week in range(WEEKS):
            _, renewal, _, silence = read_clocks(features, np.full(len(features), week)).T
            silence = silence - self.horizon_days
            passed = renewal[:, None] >= RENEWAL_EDGES, silence[:, None] >= SILENCE_EDGES
            clocks[:, week] = np.hstack(passed) - np.array(self.clock_centres)
        return Inputs(self.now.build(self.now.encoder.encode(features)), np.stack(past, 1), clocks)

    def predict_rates(self, features: pd.DataFrame) -> np.ndarray:
        return find_rates(self.network.predict(self.prepare(features)))

    def predict(self, features: pd.DataFrame) -> np.ndarray:
        """Log-odds of leaving within the horizon."""
        total = self.predict_rates(features) @ measure_exposure(self.horizon_days)
        return total + np.log(-np.expm1(-total))

    def explain(self, features: pd.DataFrame) -> pd.DataFrame:
        """Integrated gradients in log-odds, each feature's summed over its weeks."""
        exposure = measure_exposure(self.horizon_days)
        now, past, clocks = self.network.attribute(self.prepare(features), exposure)
        designs = (self.now, self.step)
        owners = [one.encoder.names[at] for one in designs for at in one.owners] + [*CLOCK_OWNERS]
        names = self.now.encoder.names
        terms = np.hstack([now, past.sum(axis=1), clocks.sum(axis=1)])
        by_feature = terms @ np.equal.outer(owners, names).astype(float)
        return pd.DataFrame(by_feature, features.index, list(names))
