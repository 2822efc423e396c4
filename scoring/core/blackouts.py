"""Rows whose data was broken, which no model may learn from."""

from collections.abc import Iterable
from datetime import date
from typing import Self

import numpy as np
import pandas as pd
from pydantic import BaseModel

from scoring.core.validation.splits import hash_rows


class Blackout(BaseModel, frozen=True):
    """The Mondays from `first` to `last`, both included, for some accounts or for all."""

    first: date
    last: date
    why: str
    account_hashes: tuple[int, ...] | None = None
    """Hashes rather than ids, so that a dataset's recipe names no customer."""

    @classmethod
    def cover(cls, first: date, last: date, accounts: Iterable[str] | None, why: str) -> Self:
        hashes = None
        if accounts is not None:
            hashes = tuple(sorted(hash_accounts(pd.Series(list(accounts), dtype="str")).tolist()))
        return cls(first=first, last=last, why=why, account_hashes=hashes)


def find_blacked_out(rows: pd.DataFrame, blackouts: Iterable[Blackout]) -> np.ndarray:
    found = np.zeros(len(rows), bool)
    for blackout in blackouts:
        weeks = pd.Timestamp(blackout.first), pd.Timestamp(blackout.last)
        within = np.flatnonzero(rows["week"].between(*weeks))
        if blackout.account_hashes is not None:
            hashes = hash_accounts(rows["account_id"].iloc[within])
            within = within[np.isin(hashes, blackout.account_hashes)]
        found[within] = True
    return found


def hash_accounts(accounts: pd.Series) -> np.ndarray:
    """Cut to 52 bits, which every database's JSON keeps exactly."""
    return (hash_rows(accounts) >> np.uint64(12)).astype(np.int64)
