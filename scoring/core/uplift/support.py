"""Which accounts are like some that were randomised. An uplift is claimed for no others."""

from typing import Self

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from pydantic import BaseModel

from scoring.core.learners.encoding import MOST_LEVELS, RAREST_LEVEL, squash

TAIL = 50
FEWEST_AS_LOW = 25


class Support(BaseModel, frozen=True):
    ranges: dict[str, tuple[float, float]]
    """Of each number, after `squash`."""
    levels: dict[str, tuple[str, ...]]
    never_blank: tuple[str, ...]
    floors: dict[str, float]
    """A list takes the top of a ranking, so accounts far down it were never randomised."""

    @classmethod
    def fit(cls, rows: pd.DataFrame, features: pd.DataFrame) -> Self:
        ranges, levels = {}, {}
        for name, column in features.items():
            if not is_numeric_dtype(column):
                counts = column.value_counts()
                # Where the rarest level is rare, as among postcodes, a new one is nothing unusual.
                if 0 < len(counts) <= MOST_LEVELS and counts.min() >= RAREST_LEVEL:
                    levels[name] = tuple(counts.index)
            elif np.isfinite(column).any():
                ranges[name] = _reach(squash(column[np.isfinite(column)].to_numpy(float)))
        floors = {
            name: float(figures.nsmallest(FEWEST_AS_LOW).max())
            for name, figures in _read_standing(rows).items()
            if figures.notna().any()
        }
        never_blank = tuple(features.columns[features.notna().all()])
        return cls(ranges=ranges, levels=levels, never_blank=never_blank, floors=floors)

    def covers(self, rows: pd.DataFrame, features: pd.DataFrame) -> np.ndarray:
        """Each row is judged alone, whatever else is scored with it."""
        outside = features[list(self.never_blank)].isna().any(axis=1).to_numpy(copy=True)
        for name, (low, high) in self.ranges.items():
            values = squash(features[name].to_numpy(float))
            outside |= (values < low) | (values > high)
        for name, levels in self.levels.items():
            outside |= (features[name].notna() & ~features[name].isin(levels)).to_numpy()
        standing = _read_standing(rows)
        for name, floor in self.floors.items():
            outside |= (standing[name] < floor).to_numpy()
        return ~outside


def _reach(values: np.ndarray) -> tuple[float, float]:
    """The range, stretched by thrice each tail's length: a cut-off stays, a long tail grows.

    The top has some room besides, since tenures and running totals grow from week to week.
    """
    values, tail = np.sort(values), min(TAIL, max(10, len(values) // 50), len(values) - 1)
    low, high = values[0], values[-1]
    room = (high - low) / 10 + 1e-6
    return low - 3 * (values[tail] - low) - 1e-6, high + 3 * (high - values[-1 - tail]) + room


def _read_standing(rows: pd.DataFrame) -> dict[str, pd.Series]:
    return {"risk": rows["risk"], "at_stake": rows["risk"] * rows["value"]}
