"""The backtest as `train` prints it."""

from collections.abc import Iterable, Iterator

from rich import box
from rich.console import RenderableType
from rich.table import Table

from scoring.core.features.feature import Facts
from scoring.core.report import (
    ALGORITHM_NAMES,
    Report,
    describe_adjustments,
    describe_audit,
    describe_gaps,
    describe_limits,
    describe_verdict,
    spell_rate,
    title_estimate,
)
from scoring.models.registry import ModelVersion

ROLES = {
    "champion": "It is the champion: it makes the lists.",
    "challenger": "It is a challenger: the champion still makes the lists.",
}


def render_backtest(model: ModelVersion) -> Iterator[RenderableType]:
    report = model.report
    if report["shortage"]:
        yield from describe_limits(report)
    else:
        yield describe_verdict(report, model.algorithm)
        yield from describe_limits(report)
        yield tabulate_models(report, model.algorithm)
        if report["replay"]:
            yield tabulate_replay(report)
            yield (
                "Promise the replayed figure. A real list's precision falls over its first weeks, "
                "with no decay in the model, as the riskiest accounts enter episodes."
            )
        yield tabulate_audit(report)
    yield from describe_adjustments(report)
    yield from describe_audit(report)
    yield from describe_gaps(report)
    yield f"The rule: {report['rule']}"
    data = report["dataset"]
    weeks = f", {data['first_week']} to {data['last_week']}" if data["first_week"] else ""
    if data["sample_share"] < 1:
        yield (
            f"It learnt from, and was tested on, one account in {1 / data['sample_share']:,.0f}. "
            "The real list picks from them all, so should do better than these figures."
        )
    yield (
        f"Dataset {model.dataset_id}: {data['rows']:,} rows, {data['accounts']:,} accounts, "
        f"{data['leavers']:,} leavers{weeks}."
    )
    yield f"Model {model.version}. {ROLES.get(model.status, 'The champion is unchanged.')}"


def tabulate_models(report: Report, chosen: str) -> Table:
    weeks = report["test_weeks"]
    when = f"weeks {weeks[0]} to {weeks[-1]}, " if report["over_time"] else ""
    rows = [
        [
            f"{ALGORITHM_NAMES[name]}{' (chosen)' if name == chosen else ''}",
            *map(spell_rate, found["precision"].values()),
            *(spell_score(found[key]) for key in ("roc_auc", "pr_auc", "log_loss")),
        ]
        for name, found in report["models"].items()
    ]
    return tabulate(
        f"Churn in the top {report['places']:,}: {when}unseen accounts, 95% intervals"
        f"{title_estimate(report)}",
        ["Ranked by", "By count", "By revenue", "ROC AUC", "PR AUC", "Log loss"],
        [*rows, ["All accounts", *map(spell_rate, report["prevalence"].values())]],
    )


def tabulate_replay(report: Report) -> Table:
    replay, spell_money = report["replay"], Facts({}, report["currency"]).spell_money
    return tabulate(
        "The real list replayed over the same weeks, with its ranking, episodes and holdout"
        f"{title_estimate(report)}",
        ["Ranked by", "By count", "By revenue", "Leavers reached", "Their annual revenue"],
        (
            [
                ALGORITHM_NAMES[name],
                *map(spell_rate, found["precision"].values()),
                f"{found['leavers_reached']:,} of {replay['leavers']:,}",
                f"{spell_money(found['revenue_reached'])} of {spell_money(replay['revenue'])}",
            ]
            for name, found in replay["models"].items()
        ),
    )


def tabulate_audit(report: Report) -> Table:
    audit = report["audit"]
    groups = [
        [f"Group: {found['group']}", spell_score(found["alone"]), spell_score(found["left_out"])]
        for found in audit["groups"]
    ]
    columns = [[found["column"], spell_score(found["alone"])] for found in audit["columns"][:5]]
    return tabulate(
        "Leakage audit: ROC AUC", ["Features", "Alone", "Left out"], [*groups, *columns]
    )


def tabulate(title: str, headers: list[str], rows: Iterable[list[str]]) -> Table:
    table = Table(title=f"\n{title}", title_justify="left", title_style="bold", box=box.SIMPLE_HEAD)
    for place, header in enumerate(headers):
        table.add_column(header, justify="right" if place else "left", overflow="fold")
    for row in rows:
        table.add_row(*row)
    return table


def spell_score(score: float | None) -> str:
    return "" if score is None else f"{score:.3f}"
