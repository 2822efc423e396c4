"""`serve` starts a real django-q2 cluster, which makes the week's list by itself."""

import sqlite3
import subprocess
import time
from contextlib import closing

import psutil
import pytest

from tests.panels import read_csv

pytestmark = pytest.mark.slow


def wait_for(find, seconds=240):
    deadline = time.monotonic() + seconds
    while not find():
        assert time.monotonic() < deadline
        time.sleep(0.5)


def test_the_cluster_makes_the_weeks_list_exactly_once(shell, tmp_path):
    def ask(query):
        with closing(sqlite3.connect(shell.home / "callsheet.db", timeout=30)) as database:
            return database.execute(query).fetchall()

    shell("simulate", tmp_path / "files", "--accounts", 400, "--weeks", 30)
    shell("import_data", tmp_path / "files")
    shell("configure", "run_hour=0")
    with shell.start("serve", "--port", 0, stdout=subprocess.PIPE) as server:
        try:
            assert "http://127.0.0.1:" in server.stdout.readline()
            wait_for(lambda: ask("SELECT 1 FROM scoring_run WHERE status = 'released'"))
            # The task queued at start-up, and then the schedule's own.
            wait_for(lambda: len(ask("SELECT 1 FROM django_q_task WHERE success")) >= 2)
            children = psutil.Process(server.pid).children(recursive=True)
        finally:
            server.terminate()
    assert children
    wait_for(lambda: all(has_ended(child) for child in children), seconds=20)
    assert ask("SELECT status, attempts FROM scoring_run") == [("released", 1)]
    flagged = read_csv(shell("export", "assignments").stdout)
    assert len(flagged) > 30
    assert flagged["account_id"].is_unique


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
