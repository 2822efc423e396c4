import numpy as np
import pandas as pd

from scoring.core.outlook import MONTH_DAYS

CLOCKS = ("weeks_ahead", "days_to_next_renewal", "days_since_renewal", "silence_by_then")


def read_clocks(features: pd.DataFrame, weeks_ahead: np.ndarray) -> np.ndarray:
    """What the calendar alone says about each row that many weeks on, as CLOCKS."""
    needed = features.reindex(columns=["days_to_renewal", "term_months", "days_since_order"])
    renewal, months, silence = needed.to_numpy(float).T
    until, term = renewal - 7 * weeks_ahead, np.where(months > 0, months * MONTH_DAYS, np.nan)
    until = np.where((until < 0) & (term > 0), until % term, until)
    return np.column_stack([weeks_ahead, until, term - until, silence + 7 * weeks_ahead])
