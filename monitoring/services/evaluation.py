"""Bringing every reading of the released lists up to date, and the alerts that follow."""

from collections.abc import Sequence
from dataclasses import fields, replace
from datetime import date

import pandas as pd
from django.db import transaction
from django.db.models import Q

from accounts.core.calendar import WEEK, find_monday, list_mondays
from accounts.core.errors import Refused
from accounts.core.store import Store
from monitoring.core import diagnosis, fieldwork, precision, proxy
from monitoring.core.effect import Effect
from monitoring.core.forecast import plan_holdouts
from monitoring.core.result import Finding, Result, Status
from monitoring.models.outcomes import MatureWeek
from monitoring.models.readings import Reading
from monitoring.selectors.alerts import read_open_alerts
from monitoring.selectors.outcomes import (
    count_extra_calls,
    read_call_frame,
    read_definition,
    read_mature_weeks,
)
from monitoring.selectors.results import read_latest
from monitoring.selectors.verdict import read_verdict
from monitoring.services.alerts import sync_alerts
from monitoring.services.labels import find_maturity, fix_labels, reopen_panel
from monitoring.services.readings import record_readings
from monitoring.services.results import record_results
from scoring.core.panel.base import Panel
from scoring.core.policy import Policy
from scoring.models.runs import Run
from scoring.selectors.challengers import read_standing
from scoring.selectors.outcomes import read_episode_frame
from scoring.selectors.queue import read_released_runs
from scoring.selectors.registry import read_champion

KINDS = (
    *diagnosis.KINDS,
    *fieldwork.KINDS,
    *(proxy.KIND, "label_definition_changed", "challenger_failed", "results_unreadable"),
)
UNDATED = "The table has no dates, so no later outcome can be tied to this week's list."


def evaluate(panel: Panel, store: Store) -> None:
    """As of `panel.as_of`. Labels are read only for weeks that have matured since last time."""
    released = read_released_runs().prefetch_related("snapshot__model")
    discarded = Run.objects.exclude(status=Run.Status.RELEASED)
    runs = list(released.filter(week__lte=panel.as_of))[::-1]
    own = Q(label_age_days__isnull=False) | Q(monitor__in=[*fieldwork.MONITORS, "weeks_to_verdict"])
    Reading.objects.filter(own, week__in=discarded.values("week")).delete()
    if not runs:
        return
    episodes, findings = read_episode_frame(runs), []
    try:
        fix_labels(panel, store, runs)
        record_results(read_mature_weeks(panel.as_of), episodes, panel.as_of)
    except Refused as refusal:
        response = "Until then, precision and the effect of calling stay as they were."
        findings.append(Finding("results_unreadable", str(refusal), response))
    _record_waiting(panel, runs)
    if released.filter(week__gt=panel.as_of).exists():
        return  # A look at the past must not rewrite today's counts or alerts.
    _record_ages(panel.as_of)
    _record_forecast(runs[-1], Policy.from_settings(panel.settings))
    findings += _watch_fieldwork(episodes, panel)
    findings += _diagnose()
    early = _watch_proxy(panel, store)
    if not any(finding.kind == "base_rate_moved" for finding in findings):
        findings += early
    findings += [*_watch_definition(runs, panel), *_watch_challenger()]
    week = find_monday(panel.as_of)
    sync_alerts(KINDS, findings, week)
    verdict = read_verdict()
    status = Status.WARN if verdict.cause else Status.OK
    detail = {"cause": verdict.cause, "response": verdict.response}
    record_readings(
        [Result("diagnosis", week, None, status=status, message=verdict.message, detail=detail)]
    )


def _record_waiting(panel: Panel, runs: Sequence[Run]) -> None:
    fixed = set(MatureWeek.objects.values_list("run", flat=True))
    results = []
    for run in (run for run in runs if run.pk not in fixed):
        matures = find_maturity(run, panel)
        message = precision.describe_immature(run.week, matures, panel.as_of)
        age, detail = (panel.as_of - run.week).days, {"matures": str(matures)}
        results += [
            replace(result, label_age_days=age, detail=detail)
            for result in precision.read_immature(run.week, message if panel.data_end else UNDATED)
        ]
    record_readings(results)


@transaction.atomic
def _record_ages(as_of: date) -> None:
    labelled = Reading.objects.exclude(label_age_days=None)
    for week, age in set(labelled.values_list("week", "label_age_days")):
        if age != (as_of - week).days:
            labelled.filter(week=week).update(label_age_days=(as_of - week).days)


def _record_forecast(run: Run, policy: Policy) -> None:
    """Until enough flagged accounts have left, the backtest says how many will."""
    counted, valued = read_latest("effect"), read_latest("effect_revenue")
    effect = None
    if counted and counted.value is not None:
        effect = Effect(**{field.name: counted.detail[field.name] for field in fields(Effect)})
    report = run.snapshot.model.report
    if effect and effect.started and effect.held_rate:
        churn, value = effect.held_rate, None
        if valued and valued.value is not None:
            revenue = valued.detail["call_rate"] * valued.detail["call_size"]
            value = revenue / max(1, effect.call_rate * effect.call_size)
    elif sizes := report.get("capacity", {}).get("sizes"):
        flagged = policy.limit_flagged(run.snapshot.population)
        tested = min(sizes, key=lambda size: abs(size["flagged"] - flagged))
        churn = tested["leavers"] / tested["flagged"]
        value = tested["revenue"] / tested["leavers"] if churn else None
    else:
        return
    plan = plan_holdouts(effect, min(churn, 1), value or None, run.snapshot.population, policy)
    weeks = next((size["weeks"] for size in plan["sizes"] if size["is_current"]), None)
    if counted and counted.detail.get("verdict") in ("helps", "harms"):
        weeks, message = 0, "The verdict on calling is in."
    elif not policy.holdout_share:
        message = "With no holdout there will be no verdict."
    elif weeks is None:
        message = "At this size of list and holdout, a verdict would take over five years."
    else:
        message = f"A verdict needs about {weeks} more mature week{'s' * (weeks != 1)}."
    record_readings([Result("weeks_to_verdict", run.week, weeks, message=message, detail=plan)])


def _watch_fieldwork(episodes: pd.DataFrame, panel: Panel) -> list[Finding]:
    if episodes.empty:
        return []
    calls = read_call_frame(episodes["week"].min().date(), panel.as_of)
    work = fieldwork.count_work(fieldwork.attach_calls(episodes, calls), count_extra_calls())
    record_readings(fieldwork.read_work(work, panel.as_of))
    capacity = fieldwork.check_capacity(work, panel.settings.capacity, panel.as_of)
    return [*fieldwork.check_holdout(work), *capacity]


def _diagnose() -> list[Finding]:
    stored, champion = read_latest("evidence"), read_champion()
    open_kinds = set(read_open_alerts().values_list("kind", flat=True))
    evidence = stored.detail["evidence"] if stored else None
    return diagnosis.diagnose(evidence, champion.version if champion else "", open_kinds)


def _watch_proxy(panel: Panel, store: Store) -> list[Finding]:
    if panel.kind != "subscription":
        return []
    week = panel.find_latest_week()
    known = Reading.objects.filter(monitor=proxy.MONITOR, week=week)
    if not known.filter(detail__imports=store.fingerprint).exists():
        first = week - (proxy.RECENT_WEEKS + proxy.USUAL_WEEKS) * WEEK
        with reopen_panel(panel, store, dict(proxy.SETTINGS)) as weekly:
            result = proxy.read_proxy(weekly.read_sample(list_mondays(first, week - WEEK)), week)
        record_readings([replace(result, detail={"imports": store.fingerprint})])
    return [proxy.describe_move(reading.message) for reading in known.filter(status=Status.WARN)]


def _watch_definition(runs: Sequence[Run], panel: Panel) -> list[Finding]:
    """Open until the newest mature week has today's definition."""
    newest = MatureWeek.objects.last()
    now = dict(panel.settings)
    for run in reversed([run for run in runs if not newest or run.week >= newest.run.week]):
        then = read_definition(run)
        if changes := [
            f"{key} from {was} to {now[key]}" for key, was in then.items() if was != now[key]
        ]:
            message = (
                f"The definition of churn changed: {', '.join(changes)}. Each week keeps the "
                "definition that it was listed under, so pooled figures start again."
            )
            response = "Compare no figure across the change. If it was a slip, set it back."
            return [Finding("label_definition_changed", message, response)]
    return []


def _watch_challenger() -> list[Finding]:
    standing = read_standing()
    if standing is None or not standing.error:
        return []
    return [
        Finding(
            "challenger_failed",
            f"The challenger was kept out of the comparison. {standing.error}",
            "The champion's list stands. Repair the challenger, or dismiss it on the Models page.",
            slice=standing.model.version,
        )
    ]
