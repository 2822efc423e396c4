"""The faults in the data, and the two requests that Callsheet turns down, from file to response."""

import json
from datetime import date, timedelta

import pytest
from django.core.management import CommandError, call_command
from django.test import Client

from accounts.core.calendar import WEEK
from accounts.core.simulation import Fault, damage, simulate
from accounts.services.imports import import_frames
from accounts.services.tokens import create_token
from churnsite.weekly import run_week
from monitoring.models.incidents import Incident
from scoring.core.artifact import Artifact
from scoring.models.registry import ModelVersion
from scoring.models.runs import Run
from scoring.selectors.snapshots import read_snapshot
from tests.browser import check_page
from tests.panels import MONDAY, read_csv

pytestmark = pytest.mark.slow


def test_a_source_stops_over_the_weekend(shell, tmp_path):
    company = ("--accounts", 600, "--weeks", 14, "--end", MONDAY, "--format", "parquet")
    shell("simulate", tmp_path / "broken", *company, "--fault", "source_stops")
    shell("import_data", tmp_path / "broken")
    held = json.loads(shell("run_week", "--as-of", MONDAY, "--json", status=3).stdout)
    [fault] = [alert for alert in held["alerts"] if alert["holds"]]
    assert (held["status"], held["listed"], fault["slice"]) == ("held", 0, "ios")
    assert "Retraining will not help" in fault["response"]
    shell("export", "list", status=1)

    shell("simulate", tmp_path / "whole", *company)
    shell("import_data", tmp_path / "whole")
    released = json.loads(shell("run_week", "--as-of", MONDAY, "--json").stdout)
    assert released["listed"] > 40
    assert not any(alert["holds"] for alert in released["alerts"])


def test_a_regions_tickets_stop(command):
    later = MONDAY + 6 * WEEK
    tables = simulate("subscription", accounts=3000, weeks=42, seed=3, end=later)
    tickets = tables["tickets"]
    stopped = damage(tables, Fault("tickets_stop", MONDAY))["tickets"]
    resumed = tickets[tickets.index.isin(stopped.index) | (tickets["created_at"] >= str(MONDAY))]
    import_frames(tables | {"tickets": resumed})

    with pytest.raises(SystemExit, match="3"):
        command("run_week", "--as-of", MONDAY)
    incident = Incident.objects.get()
    assert (incident.table, incident.dimension, incident.value) == ("tickets", "region", "Europe")

    command("run_week", "--as-of", MONDAY, "--release-anyway", "The sync is being mended")
    stored, accounts = read_snapshot(Run.objects.get()), tables["accounts"]
    in_europe = stored["account_id"].isin(accounts["account_id"][accounts["region"] == "Europe"])
    assert (stored["tickets_7d"].isna() == in_europe).all()
    with pytest.raises(CommandError, match="incident"):
        command("train", "--as-of", MONDAY)

    # The feed is back but the week is still missing, so its rows stay out of training.
    command("run_week", "--as-of", later)
    without = json.loads(command("train", "--as-of", later, "--json"))["dataset"]["rows"]
    import_frames({"tickets": tickets})
    command("monitors", "--as-of", later)
    assert Incident.objects.get().repaired_at
    whole = json.loads(command("train", "--as-of", later, "--json"))["dataset"]["rows"]
    assert whole - without == pytest.approx(2 * in_europe.sum(), rel=0.05)


def test_columns_are_rewritten_at_cancellation_and_the_product_wants_live_scores(
    command, team, monkeypatch
):
    import_frames(simulate("subscription", 1500, 44, 2, MONDAY, fault="columns_rewritten"))
    result = json.loads(command("run_week", "--as-of", MONDAY, "--json"))
    [alert] = [alert for alert in result["alerts"] if alert["kind"] == "columns_rewritten"]
    assert "mrr, owner, plan, seats, segment" in alert["message"]
    assert result["status"] == "released"
    report = ModelVersion.objects.get(status="champion").report
    assert max(model["roc_auc"] for model in report["models"].values()) < 0.92
    assert not {"mrr", "plan", "seats", "segment"} & set(report["importance"])

    # A lookup gives Monday's stored score, whatever has arrived since, and loads no model.
    stored = read_csv(command("export", "scores")).iloc[0]
    late = f"account_id,created_at,priority\n{stored['account_id']},2026-03-03,urgent"
    import_frames({"tickets": read_csv(late)})
    monkeypatch.delattr(Artifact, "score")
    api = Client(headers={"Authorization": f"Bearer {create_token('App', 'all', team.admin)}"})
    served = api.get(f"/api/v1/scores/{stored['account_id']}").json()
    assert served["risk"] == pytest.approx(float(stored["risk"]), abs=1e-4)
    assert served["week"] == str(MONDAY)


def test_weekly_rows_are_never_split_at_random(command):
    import_frames(simulate("table", accounts=1500, weeks=30, seed=1, end=MONDAY))
    with pytest.raises(CommandError, match="unrecognized arguments"):
        command("train", "--split", "random")
    with pytest.raises(CommandError, match="no setting called split"):
        command("configure", "split=random")
    report = json.loads(command("train", "--as-of", MONDAY, "--json"))
    validated, tested = max(report["validation_weeks"]), min(report["test_weeks"])
    assert report["over_time"]
    assert date.fromisoformat(tested) - date.fromisoformat(validated) >= timedelta(30)


@pytest.mark.browser
def test_a_lead_releases_a_held_list_from_data_health(team, live_server, browse, monkeypatch):
    import_frames(simulate("subscription", 400, 14, 1, MONDAY, fault="source_stops"))
    assert run_week(MONDAY).status == "held"
    monkeypatch.setattr("accounts.views.jobs.queue_command", call_command)
    page = browse(live_server.url + "/health/", "lead")
    page.wait_for_selector("[data-chart] .main-svg")
    assert "is held" in page.inner_text("#answer")
    check_page(page)
    page.get_by_role("button", name="Release anyway").click()
    page.locator("#release-reason").fill("The app team knows")
    page.get_by_role("button", name="Release", exact=True).click(timeout=120_000)
    page.get_by_text("released despite a fault").wait_for()
    assert (Run.objects.get().override_by, Run.objects.get().status) == (team.lead, "released")
    page.get_by_role("link", name="Alerts").click()
    page.get_by_role("button", name="Acknowledge").first.click()
    page.get_by_text("Acknowledged by lead").wait_for()
    check_page(page)
