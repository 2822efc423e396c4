"""Whether an imported experiment's arms were drawn by chance, as Callsheet's own are."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import expit

from scoring.core.uplift.experiment import Experiment
from scoring.core.uplift.folds import Folds
from scoring.core.validation.leakage import audit_columns
from scoring.core.validation.metrics import compare_means, measure_losses

RAREST_ARM = 0.03
MOST_ARMS = 5


def find_arm_columns(experiment: Experiment) -> list[str]:
    """Columns that all but name the arm, such as the name of the campaign.

    One with many values is no name but what the treated were picked by, and must stay.
    """
    names = [name for name, column in experiment.features.items() if column.nunique() <= MOST_ARMS]
    rows = experiment.rows.assign(label=experiment.rows["treated"], weight=1.0, outcome="")
    found = audit_columns(rows, experiment.features, names)
    return [one["column"] for one in found if one["why"]]


def estimate_chances(experiment: Experiment) -> Experiment | None:
    """None if the features do not predict the arm. If they do: the experiment with estimated
    chances, without the rows that had almost none of the other arm."""
    rows = experiment.rows
    treated = rows["treated"].to_numpy(float)
    folds = Folds(experiment.features.assign(callsheet_chance=rows["chance"]), rows["family"])
    trees = folds.boost(treated, np.ones(len(rows)), learning_rate=0.15, num_leaves=6)
    chances = expit(folds.predict_unseen(trees))
    losses = (measure_losses(treated, guess) for guess in (rows["chance"].to_numpy(), chances))
    gain, error = compare_means(next(losses), next(losses), rows["family"])
    if gain <= 3 * error:
        return None
    kept = pd.Series(chances, rows.index).between(RAREST_ARM, 1 - RAREST_ARM)
    return replace(experiment, rows=rows.assign(chance=chances)).select(kept)
