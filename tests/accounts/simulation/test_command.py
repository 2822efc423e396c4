from datetime import date

import pandas as pd
import pytest
from django.core.management import CommandError

from accounts.core.calendar import find_monday
from accounts.core.simulation import simulate, write_tables
from accounts.selectors.store import read_store

SMALL = ("--accounts", 100, "--weeks", 3)
ACTIVITY = {"accounts", "usage", "tickets", "payments", "notes"}


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ((), ACTIVITY | {"subscription_changes"}),
        (("--fault", "columns-rewritten"), ACTIVITY | {"subscriptions"}),
        (("--kind", "orders", "--fault", "tickets_stop"), {"accounts", "orders", "tickets"}),
        (("--kind", "table"), {"snapshots"}),
    ],
)
def test_the_folder_holds_input_tables_and_the_truth_is_elsewhere(
    command, tmp_path, options, names
):
    command("simulate", tmp_path / "in", *SMALL, *options, "--truth", tmp_path / "truth.csv")
    assert {path.name for path in (tmp_path / "in").iterdir()} == {f"{name}.csv" for name in names}
    assert pd.read_csv(tmp_path / "truth.csv")["week"].max()[:10] == str(find_monday(date.today()))


@pytest.mark.parametrize("kind", ["subscription", "orders", "table"])
def test_one_account_for_one_week_is_enough(command, tmp_path, kind):
    options = ("--kind", kind, "--accounts", 1, "--weeks", 1, "--truth", tmp_path / "truth.parquet")
    assert "rows" in command("simulate", tmp_path / "in", *options)


def test_files_hold_what_the_python_interface_gives(command, tmp_path):
    options = ("--seed", 7, "--end", "2026-03-04", "--format", "parquet", "--fault", "source_stops")
    command("simulate", tmp_path / "in", *SMALL, *options)
    tables = simulate("subscription", 100, 3, 7, date(2026, 3, 2), fault="source_stops")
    for name, frame in tables.items():
        written = pd.read_parquet(tmp_path / "in" / f"{name}.parquet")
        pd.testing.assert_frame_equal(written.astype(frame.dtypes), frame)


def test_existing_tables_are_never_overwritten(command, tmp_path):
    (tmp_path / "usage.csv").write_text("real")
    with pytest.raises(CommandError, match=r"already holds usage\.csv"):
        command("simulate", tmp_path, *SMALL)
    assert (tmp_path / "usage.csv").read_text() == "real"
    with pytest.raises(CommandError, match="Cannot write"):
        command("simulate", tmp_path / "usage.csv", *SMALL)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--accounts", 0), "from 1 to 10,000,000 accounts"),
        (("--weeks", 9999), "from 1 to 520 weeks"),
        (("--end", "0001-01-01"), "End in a year"),
        (("--fault", "gremlins"), "no fault called gremlins"),
        (("--kind", "orders", "--fault", "source_stops"), "cannot show source_stops"),
        (("--truth", "in/truth.csv"), "outside"),
    ],
)
def test_a_refusal_writes_nothing(command, tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(CommandError, match=message):
        command("simulate", "in", *options)
    assert not (tmp_path / "in").exists()


def test_an_interrupted_run_leaves_no_partial_file(tmp_path):
    def fail_midway():
        yield {"notes": pd.DataFrame({"text": ["first"]})}
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_tables(fail_midway(), tmp_path / "in")
    assert not list((tmp_path / "in").iterdir())


@pytest.mark.parametrize(
    ("options", "kind"),
    [
        ((), "subscription"),
        (("--current-state", "--format", "parquet"), "subscription"),
        (("--kind", "orders"), "orders"),
        (("--kind", "table"), "table"),
    ],
)
def test_the_folder_imports_as_it_is(command, tmp_path, options, kind):
    command("simulate", tmp_path / "in", *SMALL, *options)
    command("import_data", tmp_path / "in")
    assert read_store().kind == kind
    assert set(read_store().tables) == {path.stem for path in (tmp_path / "in").iterdir()}
