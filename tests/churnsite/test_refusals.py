"""Bad input, thin data and an empty home: a clear message, and nothing lost."""

import json

import pytest
from django.core.management import CommandError

from accounts.core.simulation import simulate
from accounts.services.imports import import_frames
from scoring.models.runs import HoldoutAssignment, Run
from scoring.services import lists
from tests.panels import MONDAY, read_csv


@pytest.fixture
def young(db):
    """A company with eight weeks of history."""
    import_frames(simulate("subscription", accounts=300, weeks=8, seed=1, end=MONDAY))


def test_an_empty_home_is_told_what_to_do_next(shell):
    for arguments in (["run_week"], ["train"], ["export", "labels"]):
        done = shell(*arguments, status=1)
        assert "import_data" in done.stderr
        assert not done.stdout
    assert "run_week" in shell("export", "list", status=1).stderr
    assert "is not a date" in shell("train", "--as-of", "March", status=1).stderr


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("capacity=lots", "valid integer"),
        ("holdout_share=0.9", "less than or equal to 0.5"),
        ("timezone=Mars", "not a time zone"),
        ("colour=blue", "no setting called colour"),
        ("rule=days >", "cannot be read"),
    ],
)
def test_a_bad_setting_changes_none(command, change, cause):
    with pytest.raises(CommandError, match=cause):
        command("configure", "grace_days=9", change)
    assert "grace_days=5" in command("configure").splitlines()


def test_with_too_little_history_the_rule_ranks_and_the_list_says_so(command, young):
    assert "too thin for a model" in command("train", "--as-of", MONDAY)
    result = json.loads(command("run_week", "--as-of", MONDAY, "--json"))
    assert "too thin for a model" in result["notes"][0]
    assert "at most 10% of accounts" in result["notes"][1]
    listed = read_csv(command("export", "list"))
    assert len(listed) == result["listed"] > 15
    assert set(listed["risk"]) == {""}
    assert (listed["reason_1"] != "").all()


def test_an_export_without_leavers_is_named_as_the_likely_cause(command):
    table = "account_id,started_at\na,2025-01-01\nb,2025-06-01\nc,2026-02-27"
    import_frames({"subscriptions": read_csv(table)})
    assert "leave out cancelled customers" in command("run_week", "--as-of", MONDAY)


def test_data_that_ends_long_before_says_which_date_to_use(command, young):
    with pytest.raises(CommandError, match=f"run_week --as-of {MONDAY}"):
        command("run_week", "--as-of", "2026-09-07")
    assert not HoldoutAssignment.objects.exists()


def test_a_run_that_fails_while_releasing_shows_nothing_and_runs_again(command, young, monkeypatch):
    with monkeypatch.context() as broken:
        broken.setattr(lists, "open_list", lambda run: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            command("run_week", "--as-of", MONDAY)
    assert (Run.objects.get().status, HoldoutAssignment.objects.count()) == ("failed", 0)
    assert "Released" in command("run_week", "--as-of", MONDAY)
    run = Run.objects.get()
    assert (run.attempts, run.predictions.count()) == (2, run.snapshot.population)
