"""An imported experiment, from the file to the list and the pages."""

import io
import json

import pandas as pd
import pytest
from django.core.management import CommandError
from django.urls import reverse

from accounts.models.jobs import Job
from accounts.services.imports import import_frames
from benchmarks.experiments import simulate_experiment
from tests.panels import MONDAY
from tests.team import sign_in

MARKUP = "<b>x5</b>"


def export(command, *what):
    return pd.read_csv(io.StringIO(command("export", *what)), dtype={"account_id": str})


def import_experiment(known, new):
    table = pd.concat([known, new.drop(columns=["churned", "treated"])])
    kept = ["account_id", "churned", "treated", "value", "x0", "x1", "x5"]
    table = table[kept].astype({"churned": "Int8", "treated": "Int8"})
    import_frames({"snapshots": table.rename(columns={"x5": MARKUP})})


def test_an_imported_experiment_ranks_the_list(command, team, home):
    new = simulate_experiment("odds", 1500, 2)
    import_experiment(simulate_experiment("odds", 7000, 1), new)
    command("configure", "rank_by=uplift", "call_cost=25")
    command("run_week", "--as-of", MONDAY)
    scores = export(command, "scores").merge(new.drop(columns="value"))
    assert len(scores) == 1500
    assert scores["uplift"].corr(scores["true_uplift"]) > 0.7
    assert scores["risk"].mean() == pytest.approx(scores["true_risk"].mean(), abs=0.012)
    assert "treated" not in command("export", "features").partition("\n")[0]
    flagged = export(command, "assignments")["account_id"]
    best = scores.assign(worth=scores["uplift"] * scores["value"]).nlargest(150, "worth")
    assert flagged.tolist() == best["account_id"].tolist()

    lead = sign_in(team.lead)
    assert "Not worked out yet" in lead.get(reverse("uplift")).text
    for name in ("start_uplift", "start_drivers"):
        waiting = lead.post(reverse(name)).url
        command("run_job", Job.objects.latest("id").pk)
        assert "data-chart" in lead.get(waiting, follow=True).text
    assert json.loads(command("uplift", "--json"))["advice"]["verdict"] == "switch"
    assert "Among accounts that are otherwise alike, they leave more" in command("drivers", "X0")
    with pytest.raises(CommandError, match="treated is not a signal"):
        command("drivers", "treated")
    for name, query, words in [
        ("uplift", {}, "saves more accounts than ranking by risk"),
        ("budget", {"cost": 25, "cap": 500}, "<b>20 accounts</b>"),
        ("budget", {"cost": "lots"}, "Enter a number"),
        ("drivers", {"signal": "x1"}, "they leave less often"),
    ]:
        page = lead.get(reverse(name), query).text
        assert words in page
        assert MARKUP not in page


def test_without_an_experiment_the_list_follows_risk_and_says_so(command, team):
    new = simulate_experiment("none", 300, 2)
    import_experiment(simulate_experiment("none", 600, 1).assign(treated=None), new)
    command("configure", "rank_by=uplift", "call_cost=10", "budget=100", "budget_weeks=1")
    said = command("run_week", "--as-of", MONDAY)
    assert "too little evidence yet to measure uplift" in said
    assert "The budget covers 10 of" in said
    scores, listed = (export(command, what) for what in ("scores", "list"))
    assert scores["uplift"].isna().all()
    assert len(listed) == 10
    assert (listed["risk"] * listed["value"]).is_monotonic_decreasing
    assert "Too early to tell" in command("uplift")
    assert "No curves yet" in sign_in(team.lead).get(reverse("uplift")).text

    command("configure", "budget=5", "offers=call:10, review:20")
    assert "0 accounts to call" in command("run_week", "--as-of", "2026-03-09")
