"""This week's scores and list against earlier weeks'. All of these only warn."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd

from monitoring.core.result import Finding, Result, Status
from monitoring.core.stability import MOST_SLICES, measure_psi

Checked = tuple[list[Result], list[Finding]]
LEAST_MOVE = 0.15
TURN = 5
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
    week: date, flagged: pd.Series, earlier: Sequence[pd.Series], slices: pd.DataFrame
) -> Checked:
    """Each slice's share of the `flagged` account ids, against its range in `earlier` lists.

    Lists differ by design while the largest accounts sit in episodes, so it takes a whole turn
    of them to know what is usual.
    """
    results, findings = [], []
    for dimension in slices if len(flagged) else ():
        lists = (slices[dimension].reindex(ids).fillna("") for ids in (flagged, *earlier))
        shares = pd.DataFrame([one.value_counts(normalize=True) for one in lists]).fillna(0)
        moves = []
        for value in shares.max().drop("", errors="ignore").nlargest(MOST_SLICES).index:
            share, before = shares[value].iloc[0], shares[value].iloc[1:]
            usual = before.mean()
            room = max(
                LEAST_MOVE, 3 * np.sqrt(usual * (1 - usual) / len(flagged)), 4 / len(flagged)
            )
            lower, upper = np.clip([before.min() - room, before.max() + room], 0, 1)
            status = Status.OK if lower <= share <= upper else Status.WARN
            status = status if len(before) >= TURN else Status.UNKNOWN
            detail = {"dimension": dimension, "value": value, "usual": usual}
            reading = Result("composition", week, share, f"{dimension} {value}", status)
            results.append(replace(reading, lower_limit=lower, upper_limit=upper, detail=detail))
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
