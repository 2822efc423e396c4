"""The texts that came before some account-weeks, and the features made of them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from scoring.core.tone.wording import SOURCES, Wording, fit_wording

HALF_LIFE_DAYS = 21
TEACHING_DAYS = 35
"""A text is learnt from by the outcomes of the Mondays this soon after it."""
QUOTED_DAYS = 45
TELLING_SCORE = np.log(2)


@dataclass(frozen=True)
class Texts:
    """`texts` (account_id, source, tone, line) and `columns` have a row for each text.

    `seen` pairs a `row_no` with each `text_no` of its last 90 days, and gives its `age` in days.
    `covered` says, for each source, which rows come after its first text.
    """

    texts: pd.DataFrame
    columns: csr_array
    seen: pd.DataFrame
    covered: Mapping[str, np.ndarray]

    def add_up(self, suffix: str, scores: np.ndarray) -> pd.DataFrame:
        """For each row and source, the sum of its texts' `scores`, each fading with age."""
        row, text = self.seen["row_no"].to_numpy(), self.seen["text_no"].to_numpy()
        faded, sources = scores[text] * self._fade(), self.texts["source"].to_numpy()[text]
        sums = {}
        for source, covered in self.covered.items():
            own = np.bincount(row, faded * (sources == SOURCES.index(source)), len(covered))
            sums[f"{source}_{suffix}"] = np.where(covered, own, np.nan)
        return pd.DataFrame(sums, dtype="float32")

    def describe(self, wording: Wording | None) -> pd.DataFrame:
        """The features, with each row's most worrying recent line and its age for reasons."""
        tones = self.texts["tone"].to_numpy()
        features, worry = self.add_up("tone", tones), np.maximum(tones, 0)
        if wording:
            scores = wording.score(self.columns)
            features = features.join(self.add_up("wording", scores))
            # A caller must be able to see what is wrong, so praise is never quoted as a warning.
            telling = (tones >= 0) & (scores >= TELLING_SCORE * np.maximum(0, 1 - tones / 2))
            worry = telling * (worry + 2 * np.maximum(scores, 0))
        seen = self.seen.assign(worry=worry[self.seen["text_no"]] * self._fade())
        seen = seen[(seen["worry"] > 0) & (seen["age"] <= QUOTED_DAYS)].join(self.texts, "text_no")
        worst = seen.sort_values(["worry", "line"]).drop_duplicates(
            ["row_no", "source"], keep="last"
        )
        for source in self.covered:
            own = worst[worst["source"] == SOURCES.index(source)].set_index("row_no")
            features[f"{source}_line"] = own["line"].astype("str")
            features[f"{source}_line_days"] = own["age"].astype("float32")
        return features

    def learn(
        self, labels: np.ndarray, weights: np.ndarray, folds: np.ndarray
    ) -> tuple[pd.DataFrame, Wording]:
        """Every row's wording features from a model without its fold, and those models' mean.

        The arguments run along the rows. Only rows with a weight are learnt from.
        """
        row, text = self.seen["row_no"].to_numpy(), self.seen["text_no"].to_numpy()
        shares = self._fade() * (self.seen["age"].to_numpy() <= TEACHING_DAYS)
        scores, models = np.zeros(len(self.texts)), []
        for fold in np.unique(folds):
            others = weights * (folds != fold)
            left, stayed = (
                np.bincount(text, shares * (others * outcome)[row], len(scores))
                for outcome in (labels, 1 - labels)
            )
            odds = (others @ labels + 1) / (others @ (1 - labels) + 1)
            models.append(fit_wording(self.columns, left, stayed, odds))
            own = text[folds[row] == fold]
            scores[own] = models[-1].score(self.columns)[own]
        return self.add_up("wording", scores), Wording.average(models)

    def _fade(self) -> np.ndarray:
        return 0.5 ** (self.seen["age"].to_numpy() / HALF_LIFE_DAYS)
