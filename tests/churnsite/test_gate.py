"""A young company, whose rule ranks, so that no test waits for a model."""

import json
from datetime import UTC, datetime

import pandas as pd
import pytest
from django.core.management import CommandError
from django.urls import reverse

from accounts.core.calendar import WEEK
from accounts.core.errors import Refused
from accounts.core.simulation import Fault, damage, simulate
from accounts.models.audit import AuditEvent
from accounts.services.imports import import_frames
from accounts.services.settings import change_settings
from churnsite import tasks, upkeep
from churnsite.tasks import is_run_due
from churnsite.weekly import run_week
from monitoring.models.alerts import Alert
from monitoring.models.incidents import Incident
from monitoring.selectors.outages import read_outages
from monitoring.services.gate import load_checked
from scoring.core.outages import Outage, find_touched
from scoring.models.queue import ListEntry
from scoring.models.runs import HoldoutAssignment, Run
from scoring.models.treatments import Treatment
from scoring.selectors.snapshots import read_snapshot
from scoring.services.discarding import discard_list
from tests.panels import MONDAY, panel_of, read_csv
from tests.team import release_list, sign_in

NOON = datetime(2026, 3, 2, 12, tzinfo=UTC)


@pytest.fixture(scope="module")
def tables():
    return simulate("subscription", accounts=300, weeks=8, seed=1, end=MONDAY)


@pytest.fixture
def broken(db, tables):
    import_frames(damage(tables, Fault("source_stops", MONDAY)))


def test_a_held_week_released_anyway_then_repaired_discarded_and_made_again(
    command, team, tables, broken
):
    assert run_week(MONDAY, dry_run=True).status == "held"
    assert not (Run.objects.exists() or Alert.objects.exists() or Incident.objects.exists())
    with pytest.raises(SystemExit, match="3"):
        command("run_week", "--as-of", MONDAY)
    assert not (HoldoutAssignment.objects.exists() or ListEntry.objects.exists())
    assert not is_run_due(NOON)
    lead = sign_in(team.lead)
    assert "No usage from the source ios since Saturday 28" in lead.get(reverse("data_health")).text

    with pytest.raises(CommandError, match="Give a reason"):
        command("run_week", "--as-of", MONDAY, "--release-anyway", " ")
    result = json.loads(
        command("run_week", "--as-of", MONDAY, "--release-anyway", "Known", "--json")
    )
    assert (result["status"], result["alerts"][0]["slice"]) == ("released", "ios")
    assert AuditEvent.objects.get(action="Released a held list").detail.endswith("Known")
    run = Run.objects.get()
    stored = read_snapshot(run).set_index("account_id")
    on_ios = stored.index.isin(
        tables["usage"].query("source == 'ios' and occurred_at < '2026-02-28'")["account_id"]
    )
    assert stored["events_7d"][on_ios].isna().all()
    assert stored["events_7d"][~on_ios].notna().mean() > 0.8

    import_frames({"usage": tables["usage"]})
    assert not any(one["holds"] for one in json.loads(command("monitors", "--json"))["alerts"])
    assert Incident.objects.get().repaired_at
    assert run_week(MONDAY).repeated
    lead.post(reverse("discard_list", args=[run.pk]), {"reason": "The data came"})
    assert not HoldoutAssignment.objects.exists()
    assert is_run_due(NOON)
    assert run_week(MONDAY).status == "released"
    assert read_snapshot(Run.objects.get(override=""))["events_7d"].notna().mean() > 0.9


def test_a_silence_that_a_lead_calls_real_holds_nothing(team, broken):
    assert run_week(MONDAY).status == "held"
    sign_in(team.lead).post(
        reverse("dismiss_incident", args=[Incident.objects.get().pk]), {"reason": "App retired"}
    )
    assert (run_week(MONDAY).status, read_outages()) == ("released", [])


def test_usage_under_other_ids_is_held_as_such(db, tables):
    usage = tables["usage"]
    renamed = usage["account_id"].mask(
        usage["occurred_at"] >= "2026-02-23", "x" + usage["account_id"]
    )
    import_frames(tables | {"usage": usage.assign(account_id=renamed)})
    assert "an account id that is no customer's" in run_week(MONDAY).alerts[0]["message"]


@pytest.mark.parametrize(
    ("late", "rows", "cause"),
    [
        (0, 60, ""),
        (2, 60, "usually comes every 7 days"),
        (0, 20, "have 20 rows, against a usual 60"),
    ],
)
def test_a_late_or_short_batch_of_snapshots_is_held(db, late, rows, cause):
    batches = [
        pd.DataFrame({"account_id": [f"a{n}" for n in range(60 if back else rows)]}).assign(
            snapshot_date=str(MONDAY - (back + late) * WEEK), health=lambda frame: frame.index % 7
        )
        for back in range(5)
    ]
    import_frames({"snapshots": pd.concat(batches)})
    change_settings({"rule": "-health"})
    result = run_week(MONDAY)
    assert result.status == ("held" if cause else "released")
    assert not cause or cause in result.alerts[0]["message"]


def test_a_list_that_someone_has_worked_cannot_be_discarded(team):
    earlier, run = release_list(weeks_ago=6, prefix="b"), release_list()
    entry = run.entries.first()
    Treatment.objects.create(
        key="1", account=entry.account, entry=entry, called_at=NOON, called_on=run.week
    )
    for one, cause in ((earlier, "Only the newest"), (run, "Calls have been logged")):
        with pytest.raises(Refused, match=cause):
            discard_list(one, "Why not", team.lead)


def test_training_leaves_out_a_regions_rows_while_the_gap_is_in_their_features():
    accounts = read_csv("account_id,region\na,Europe\nb,Asia")
    subscriptions = read_csv("account_id,started_at\na,2025-01-01\nb,2025-01-01")
    with panel_of({"accounts": accounts, "subscriptions": subscriptions}) as panel:
        rows = panel.read_rows([MONDAY + number * WEEK for number in range(-1, 7)])
        outage = Outage("tickets", MONDAY - WEEK, MONDAY, "region", "Europe")
        touched = rows[find_touched(panel, rows, [outage])]
    assert set(touched["account_id"]) == {"a"}
    assert touched["week"].dt.date.tolist() == [MONDAY + number * WEEK for number in range(4)]


def test_a_model_that_cannot_pass_its_contract_test_is_refused_and_leads_are_told(db):
    with pytest.raises(Refused, match="missing or damaged"):
        load_checked(release_list().snapshot.model, MONDAY)
    assert Alert.objects.get().kind == "contract_test_failed"


def test_the_tick_starts_a_process_only_when_there_is_work(db, monkeypatch):
    started = []
    monkeypatch.setattr(tasks, "run_command", started.append)
    tasks.tick()
    release_list()
    import_frames({"orders": read_csv("account_id,ordered_at,amount\na,2026-02-01,5")})
    tasks.tick()
    assert started == ["catch_up"]
    monkeypatch.setattr(upkeep, "update_monitors", lambda: started.append("monitors"))
    assert upkeep.keep_up() == []
    tasks.tick()
    assert started == ["catch_up", "monitors"]
