"""The state of every customer, and the tables made from it."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

_TEXT = pd.StringDtype("pyarrow", na_value=np.nan)

Tables = dict[str, pd.DataFrame]
"""Input tables by name. Times are UTC, without a zone."""


class Book:
    """Named arrays of one length: a customer is a position in all of them."""

    def __init__(self, size: int, **columns: Any) -> None:
        vars(self).update({name: np.full(size, value) for name, value in columns.items()})

    def __getattr__(self, name: str) -> np.ndarray:
        raise AttributeError(name)

    def __setattr__(self, name: str, values: np.ndarray) -> None:
        vars(self)[name] = values

    def __len__(self) -> int:
        return len(self.key)

    def __getitem__(self, which: np.ndarray) -> "Book":
        """A copy of some customers."""
        part = Book(0)
        vars(part).update({name: values[which] for name, values in vars(self).items()})
        return part

    def extend(self, other: "Book") -> None:
        for name, values in vars(other).items():
            setattr(self, name, np.concatenate([getattr(self, name), values]))


def spell(words: Sequence[str | None], positions: np.ndarray) -> pd.Series:
    """The word at each position, as a text column."""
    column = pa.array(words, pa.large_string()).take(positions)
    return pd.Series(pd.arrays.ArrowStringArray(column, dtype=_TEXT))


def write_ids(prefix: str, numbers: np.ndarray) -> pd.Series:
    digits = pa.array(numbers).cast(pa.large_string())
    return pd.Series(prefix + pd.arrays.ArrowStringArray(digits, dtype=_TEXT))


def join_tables(parts: Iterable[Tables]) -> Tables:
    """Stack the rows of each table."""
    stacks: dict[str, list[pd.DataFrame]] = {}
    for part in parts:
        for name, frame in part.items():
            stacks.setdefault(name, []).append(frame)
    return {name: pd.concat(frames, ignore_index=True) for name, frames in stacks.items()}
