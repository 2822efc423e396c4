"""The tables that `export` writes."""

from collections.abc import Callable
from datetime import date

import pandas as pd

from accounts.core.calendar import find_monday, list_mondays
from accounts.core.errors import Refused
from accounts.models.account import Account
from accounts.selectors.settings import read_settings
from accounts.selectors.store import read_store
from scoring.core.panel.base import Panel
from scoring.models.runs import Run
from scoring.selectors.outlook import read_chances
from scoring.selectors.panel import read_panel
from scoring.selectors.queue import DO_NOT_CALL, read_list_frame, read_released_runs
from scoring.selectors.snapshots import SCORE_COLUMNS, read_snapshot
from scoring.selectors.uplift import read_uplifts

KEYS = ["week", "account_id"]


def read_export(what: str, week: date | None, through: date | None) -> pd.DataFrame:
    """One week, or `week` to `through`. Any day names its week; no week means the latest."""
    week, through = check_weeks(week, through)
    if what in RUN_EXPORTS:
        frame = pd.concat(map(RUN_EXPORTS[what], pick_runs(week, through)), ignore_index=True)
    else:
        with read_panel(read_store(), read_settings()) as panel:
            frame = PANEL_EXPORTS[what](panel, pick_weeks(panel, week, through))
    frame["week"] = pd.to_datetime(frame["week"]).dt.date
    return frame[[*KEYS, *frame.columns.drop(KEYS)]]


def check_weeks(week: date | None, through: date | None) -> tuple[date | None, date | None]:
    week, through = (day and find_monday(day) for day in (week, through))
    if week and through and through < week:
        raise Refused(f"--through {through} is before --week {week}.")
    return week, through


def pick_runs(week: date | None, through: date | None) -> list[Run]:
    week, through = check_weeks(week, through)
    released = read_released_runs()
    latest = released.first()
    if latest is None:
        raise Refused("No list has been released yet. Run `callsheet run_week` first.")
    last = through or week or latest.week
    first = week or (date.min if through else last)
    if runs := list(released.filter(week__range=(first, last)).order_by("week")):
        return runs
    asked = f"the week of {last}" if first == last else f"those weeks up to {last}"
    raise Refused(f"No list was released for {asked}. The latest is the week of {latest.week}.")


def pick_weeks(panel: Panel, week: date | None, through: date | None) -> list[date]:
    latest = read_released_runs().first()
    last = through or week or (latest.week if latest else panel.find_latest_week())
    if last > panel.as_of:
        raise Refused(f"The week of {last} has not begun yet.")
    first = week or (min([last, *panel.list_training_weeks()]) if through else last)
    return list_mondays(first, last)


def read_scores(run: Run) -> pd.DataFrame:
    scores = read_snapshot(run, columns=[*KEYS, "risk", "value"]).round({"value": 2})
    for more in (read_uplifts(run), read_chances(run)):
        scores = scores if more is None else scores.merge(more, "left", on="account_id")
    return scores


def read_assignments(run: Run) -> pd.DataFrame:
    columns = ["account_id", "arm", "probability", "ends"]
    rows = run.assignments.order_by("id").values_list(*columns)
    assignments = pd.DataFrame(rows, columns=columns).assign(week=run.week)
    picks = [
        {"account_id": pick.account_id, "pick_probability": pick.probability}
        | ({"offer": pick.offer, "offer_cost": pick.cost} if pick.offer else {})
        | {f"probability_of_{name}": chance for name, chance in sorted(pick.probabilities.items())}
        for pick in run.snapshot.picks.all()
    ]
    return assignments.merge(pd.DataFrame(picks), "left") if picks else assignments


def read_coupon_list(run: Run) -> pd.DataFrame:
    """Those to send one to, less any that have since asked not to be contacted."""
    barred = Account.objects.filter(DO_NOT_CALL)
    coupons = run.snapshot.coupons.filter(held_out=False).exclude(account__in=barred).order_by("id")
    details = ("email", "name", "contact_name")
    rows = coupons.values_list("account", *(f"account__{one}" for one in details), "risk", "value")
    frame = pd.DataFrame(rows, columns=["account_id", *details, "risk", "value"])
    return frame.round({"value": 2}).assign(week=run.week)


def read_coupon_assignments(run: Run) -> pd.DataFrame:
    rows = [
        (one.account_id, "holdout" if one.held_out else "coupon", one.probability, one.ends)
        for one in run.snapshot.coupons.order_by("id")
    ]
    columns = ["account_id", "arm", "probability", "ends"]
    return pd.DataFrame(rows, columns=columns).assign(week=run.week)


def read_labels(panel: Panel, weeks: list[date]) -> pd.DataFrame:
    return panel.read_rows(weeks)[[*KEYS, "label", "outcome"]].astype({"label": "Int8"})


def read_features(panel: Panel, weeks: list[date]) -> pd.DataFrame:
    """A released week's features are those it was scored on, whatever has arrived since."""
    runs = list(read_released_runs().filter(week__in=weeks))
    parts = [read_snapshot(run) for run in runs]
    if others := sorted(set(weeks) - {run.week for run in runs}):
        rows = panel.read_rows(others)
        if len(rows):
            features = panel.read_features(rows, panel.choose_layout(others[-1]))
            rows = pd.concat([rows[KEYS], features], axis=1)
        parts.append(rows if len(rows) else rows[KEYS])
    frame = pd.concat(parts, ignore_index=True).sort_values(KEYS)
    names = panel.list_feature_names(frame.drop(columns=SCORE_COLUMNS, errors="ignore"))
    return frame[[*KEYS, *names]]


RUN_EXPORTS: dict[str, Callable[[Run], pd.DataFrame]] = {
    "list": read_list_frame,
    "scores": read_scores,
    "assignments": read_assignments,
    "coupons": read_coupon_list,
    "coupon_assignments": read_coupon_assignments,
}
PANEL_EXPORTS = {"labels": read_labels, "features": read_features}
