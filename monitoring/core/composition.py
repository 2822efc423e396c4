"""This week's scores and list against earlier weeks'. All of these only warn."""

from collections.abc import Sequence
from datetime import date

import numpy as np
import pandas as pd

from monitoring.core.result import Finding, Result, Status
from monitoring.core.stability import MOST_SLICES, measure_psi

Checked = tuple[list[Result], list[Finding]]
LEAST_MOVE = 0.15
CHECK_DATA = "Look on Data health for a feed or feature that moved at the same time."


def check_scores(week: date, scores: pd.DataFrame, earlier: Sequence[pd.DataFrame]) -> Checked:
    """`earlier` holds the same model's `score` and `risk` in past weeks."""
    risk = scores["risk"].mean()
    if not earlier:
        detail = {"mean_risk": risk}
        return [Result("score_distribution", week, None, "", Status.UNKNOWN, detail=detail)], []
    before = pd.concat(earlier)
    psi, limit = measure_psi(before["score"], scores["score"])
    usual, findings = before["risk"].mean(), []
    status = Status.UNKNOWN if np.isnan(psi) else Status.WARN if psi > limit else Status.OK
    if status == Status.WARN:
        message = f"Scores are spread differently from recent weeks (PSI {psi:.2f})."
        if pd.notna(risk):
            message += f" Average risk is {risk:.1%}, against a usual {usual:.1%}."
        response = f"{CHECK_DATA} If all accounts moved alike, as in a holiday, the order stands."
        findings.append(Finding("scores_shifted", message, response))
    detail = {"mean_risk": risk, "usual_risk": usual}
    reading = Result("score_distribution", week, psi, "", status, upper_limit=limit, detail=detail)
    return [reading], findings


def check_composition(
    week: date, flagged: pd.Series, earlier: pd.Series, slices: pd.DataFrame
) -> Checked:
    """Each slice's share of the `flagged` account ids, against its share of `earlier` lists."""
    results, findings = [], []
    for dimension in slices if len(flagged) else ():
        now, before = (slices[dimension].reindex(ids).fillna("") for ids in (flagged, earlier))
        commonest = pd.concat([now, before]).value_counts().index[:MOST_SLICES]
        moves = []
        for value in commonest[commonest != ""]:
            share, usual = (now == value).mean(), (before == value).mean()
            # Four standard errors of the difference of two shares.
            pooled = (share + usual) / 2
            error = np.sqrt(pooled * (1 - pooled) * (1 / len(now) + 1 / max(len(before), 1)))
            room = max(LEAST_MOVE, 4 * error)
            status = Status.WARN if abs(share - usual) > room else Status.OK
            results.append(
                Result(
                    "composition",
                    week,
                    share,
                    f"{dimension} {value}",
                    status if len(before) else Status.UNKNOWN,
                    lower_limit=np.maximum(0, usual - room),
                    upper_limit=np.minimum(1, usual + room),
                    detail={"dimension": dimension, "value": value, "usual": usual},
                )
            )
            if status == Status.WARN:
                moves.append(f"{value} is {share:.0%} of the list, against a usual {usual:.0%}.")
        if moves:
            findings.append(Finding("list_mix_changed", " ".join(moves[:3]), CHECK_DATA, dimension))
    return results, findings


def check_overlap(
    week: date, ranked: pd.DataFrame, last: pd.DataFrame | None, top: int, history: Sequence[float]
) -> Checked:
    """The share of the `top` ranks that were there last week too, before any exclusion.

    The lists themselves never overlap, since a flagged account is in an episode.
    """
    if last is None or not top:
        return [Result("overlap", week, None, status=Status.UNKNOWN)], []
    overlap = ranked["account_id"][:top].isin(last["account_id"][:top]).mean()
    usual = float(np.median(history)) if len(history) >= 3 else np.nan
    lower = min(usual / 2, usual - 4 * np.sqrt(usual * (1 - usual) / top))
    findings = []
    if overlap < lower:
        message = (
            f"Only {overlap:.0%} of the top {top:,} accounts were there last week too, against a "
            f"usual {usual:.0%}."
        )
        findings.append(
            Finding("ranking_jumped", message, f"{CHECK_DATA} A new model does this too.")
        )
    status = Status.WARN if findings else Status.OK
    detail = {"top": top, "usual": usual}
    return [
        Result("overlap", week, overlap, "", status, lower_limit=lower, detail=detail)
    ], findings
