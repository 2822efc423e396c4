"""A training report in sentences, the same on the command line and on a page."""

from collections.abc import Mapping
from typing import Any

Report = Mapping[str, Any]

ALGORITHM_NAMES = {
    "rule": "The rule",
    "logistic": "Logistic regression",
    "lightgbm": "LightGBM",
    "blend": "The blend",
    "transformer": "The transformer",
}
ENOUGH_TEST_LEAVERS = 100


def name_algorithm(algorithm: str) -> str:
    return ALGORITHM_NAMES.get(algorithm, algorithm.replace("_", " ").capitalize())


def describe_verdict(report: Report, chosen: str) -> str:
    if report["shortage"]:
        return f"No model was trained. {report['shortage']}."
    name, places = name_algorithm(chosen), report["places"]
    model, rule = (report["models"][one]["precision"]["by_count"] for one in (chosen, "rule"))
    top = f"each week's top {places:,}" if report["over_time"] else f"its top {places:,}"
    against = "" if chosen == "rule" else f"{rule['value']:.1%} for the rule and "
    simpler = {
        "rule": " No model did clearly better than the rule.",
        "logistic": " LightGBM did not do clearly better than this simpler model.",
    }
    if best := report.get("best_ordinary"):
        theirs = report["models"][best]["precision"]["by_count"]["value"]
        return (
            f"{name} was trained on request. In the test{title_estimate(report)}, "
            f"{model['value']:.1%} of {top} left, against {theirs:.1%} for the best ordinary "
            f"model ({name_algorithm(best)}) and {rule['value']:.1%} for the rule."
        )
    return (
        f"{name} won. In the test{title_estimate(report)}, {model['value']:.1%} of {top} left, "
        f"against {against}{report['prevalence']['by_count']['value']:.1%} of all accounts."
        f"{simpler.get(chosen, '')}"
    )


def title_estimate(report: Report) -> str:
    """What to add to the title of a figure that counts the leavers whom calls saved."""
    return " (estimated without calls)" if report["saved"]["value"] else ""


def describe_adjustments(report: Report) -> list[str]:
    notes = [report["recalibrated"]] if "recalibrated" in report else []
    if encoder := report.get("encoder"):
        notes.append(f"It reads tickets and notes with the sentence encoder {encoder}.")
    if rate := report["saved"]["value"]:
        notes.append(
            f"The holdout shows that calls save about {rate:.0%} of leavers, so a leaver on a call "
            f"list counts as {1 / (1 - rate):.2f}, and risk means the risk without a call."
        )
    if count := report["dataset"]["rows_left_out"]:
        causes = "; ".join(
            f"{gap['table']}{gap['value'] and ' for ' + gap['value']} from {gap['starts']}"
            for gap in report["outages"]
        )
        notes.append(f"{count:,} rows were left out because their data had a gap: {causes}.")
    return notes


def describe_limits(report: Report) -> list[str]:
    """What anyone who works the list should know about the model behind it."""
    if report["shortage"]:
        return [
            f"The data is too thin for a model, so a rule ranks the list and risk is blank. "
            f"{report['shortage']}."
        ]
    limits = []
    if not report["over_time"]:
        limits.append(
            "The model was tested on unseen accounts but not tested over time, because the table "
            "has too few dates. Expect it to do less well in later weeks."
        )
    if report["test_leavers"] < ENOUGH_TEST_LEAVERS:
        limits.append(
            f"The data is thin: only {report['test_leavers']} accounts left in the test, so the "
            "ranking and its risks are rough."
        )
    return limits


def describe_audit(report: Report) -> list[str]:
    audit = report["audit"]
    findings = [
        f"{found['column']} was left out because it gives the answer away: {found['why']}."
        for found in audit["columns"]
        if found["why"]
    ]
    model = audit.get("model")
    if model and model["flagged"]:
        among = " among accounts due to renew" if model["among_due"] else ""
        findings.append(
            f"ROC AUC is {model['roc_auc']:.2f}{among}, which is too good to trust. Look for a "
            "column or table that is rewritten when a customer leaves."
        )
    return findings


def describe_gaps(report: Report) -> list[str]:
    """For a shop: whether the horizon suits how often its regulars order."""
    if not (gaps := report["order_gaps"]):
        return []
    horizon = report["settings"]["horizon_days"]
    text = (
        f"Half of regulars' gaps between orders end within {gaps['median']} days, three in four "
        f"within {gaps['three_in_four']} and nine in ten within {gaps['nine_in_ten']}."
    )
    if gaps["nine_in_ten"] > horizon:
        text += (
            f" So many who are silent for {horizon} days will be back; to count fewer of them as "
            f"lost, run `callsheet configure horizon_days={min(365, gaps['nine_in_ten'])}`."
        )
    return [text]


def spell_rate(rate: Mapping[str, float] | None) -> str:
    """ "12.3% (10.1 to 14.9)"."""
    if rate is None:
        return "no values"
    return f"{rate['value']:.1%} ({100 * rate['low']:.1f} to {100 * rate['high']:.1f})"
