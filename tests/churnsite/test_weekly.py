import json

import pandas as pd
import pytest
from django.core.management import CommandError

from accounts.core.calendar import WEEK
from accounts.core.simulation import simulate
from accounts.services.imports import import_frames
from scoring.models.registry import Dataset, ModelVersion
from scoring.models.runs import HoldoutAssignment, Prediction, Run
from tests.panels import MONDAY, read_csv

WEEKS = [MONDAY + WEEK * number for number in range(6)]


def test_six_mondays_of_a_subscription_company(command):
    import_frames(simulate("subscription", accounts=3000, weeks=42, seed=3, end=WEEKS[-1]))
    report = json.loads(command("train", "--as-of", MONDAY, "--json"))
    chosen = report["models"][report["chosen"]]
    assert report["models"]["rule"]["roc_auc"] < chosen["roc_auc"] < 0.9
    assert chosen["precision"]["by_count"]["low"] > 2 * report["prevalence"]["by_count"]["value"]

    rehearsed = command("run_week", "--as-of", MONDAY, "--dry-run")
    assert "would have 200 accounts to call" in rehearsed
    assert not Run.objects.exists()

    for week in WEEKS:
        result = json.loads(command("run_week", "--as-of", week, "--json"))
        assert (result["status"], result["listed"], result["held_out"]) == ("released", 200, 50)
    flagged = read_csv(command("export", "assignments", "--week", MONDAY, "--through", WEEKS[-1]))
    first_five = flagged[flagged["week"] < str(WEEKS[-1])]
    assert len(first_five) == 1250
    assert first_five["account_id"].is_unique
    assert not flagged["account_id"].is_unique, "the first week's episodes end on the sixth Monday"
    assert ModelVersion.objects.count() == 4

    listed = read_csv(command("export", "list", "--week", MONDAY))
    to_call = flagged[(flagged["week"] == str(MONDAY)) & (flagged["arm"] == "call")]
    assert listed["account_id"].tolist() == to_call["account_id"].tolist()
    assert (listed["reason_1"] != "").all()
    assert listed["name"][0] in rehearsed
    unflagged = Prediction.objects.filter(run__week=WEEKS[1]).exclude(exclusion="")
    assert unflagged.count() == Run.objects.get(week=WEEKS[1]).snapshot.population - 250

    # A ticket dated Sunday arrives on Wednesday, and the week is run again.
    def export_all():
        kinds = ("list", "scores", "assignments", "features")
        return [command("export", what, "--week", MONDAY) for what in kinds]

    before, episodes = export_all(), HoldoutAssignment.objects.count()
    late = {"account_id": listed["account_id"][:1], "created_at": "2026-03-01 10:00"}
    import_frames({"tickets": pd.DataFrame(late).assign(ticket_id="late")})
    assert "Nothing changed" in command("run_week", "--as-of", "2026-03-04")
    assert (export_all(), HoldoutAssignment.objects.count()) == (before, episodes)

    # The dataset rebuilds from its own imports and settings, whatever has changed since.
    command("configure", "grace_days=20")
    version = report["dataset_version"]
    rebuilt = json.loads(command("train", "--dataset", version, "--json"))
    assert (rebuilt["dataset"], rebuilt["model_version"]) == (
        report["dataset"],
        report["model_version"],
    )
    Dataset.objects.update(summary=report["dataset"] | {"rows": 7})
    with pytest.raises(CommandError, match="no longer rebuilds to the same rows: it had 7 rows"):
        command("train", "--dataset", version)


def test_a_shop_retrains_to_a_challenger_and_never_scores_the_past_with_its_future(command):
    tables = simulate("orders", accounts=1200, weeks=50, seed=1, end=MONDAY)
    import_frames({"orders": tables["orders"]})
    printed = command("train", "--as-of", MONDAY - WEEK)
    assert "The real list replayed" in printed
    assert "nine in ten within" in printed
    assert "accuracy" not in printed.lower()
    champion = ModelVersion.objects.get(status="champion")

    command("run_week", "--as-of", MONDAY)
    assert "It is a challenger" in command("train", "--as-of", MONDAY)
    command("run_week", "--as-of", MONDAY - 8 * WEEK)
    earlier, latest = (run.snapshot.model for run in Run.objects.all())
    assert latest == champion == ModelVersion.objects.get(status="champion")
    assert earlier.sees_until <= MONDAY - 8 * WEEK
