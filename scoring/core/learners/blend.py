from typing import Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel

from scoring.core.learners.linear import Linear
from scoring.core.learners.trees import Trees


class Blend(BaseModel, frozen=True):
    """The mean of logistic regression and LightGBM, in log-odds."""

    algorithm: Literal["blend"] = "blend"
    linear: Linear
    trees: Trees

    def predict(self, features: pd.DataFrame) -> np.ndarray:
        return (self.linear.predict(features) + self.trees.predict(features)) / 2

    def explain(self, features: pd.DataFrame) -> pd.DataFrame:
        return (self.linear.explain(features) + self.trees.explain(features)) / 2
