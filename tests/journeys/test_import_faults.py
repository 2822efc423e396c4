"""An import is whole or absent, whatever happens to its process."""

import subprocess
import time

import pytest

from benchmarks.imports import write_usage

pytestmark = pytest.mark.slow
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def test_a_killed_import_leaves_nothing_and_two_at_once_count_once(shell, tmp_path):
    path = tmp_path / "usage.csv"
    write_usage(path, range(100), 5000, event_ids=False)
    doomed = shell.start("import_data", path, **QUIET)
    while not list(shell.home.glob("store/usage/*/*")):
        assert doomed.poll() is None
        time.sleep(0.005)
    doomed.kill()
    doomed.wait()
    assert shell("import_data", "--history").stdout == ""

    both = [shell.start("import_data", path, stdout=subprocess.PIPE) for _ in range(2)]
    for process in both:
        assert "usage: 500,000 rows in all" in process.communicate()[0]
    assert len(list(shell.home.glob("store/usage/*"))) == 2
