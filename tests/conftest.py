import io
import os
import subprocess
import sys
from pathlib import Path

import pytest
from django.core.management import call_command

pytest_plugins = ["tests.team", "tests.browser"]

ROOT = Path(__file__).parent.parent


@pytest.fixture(autouse=True)
def home(settings, tmp_path):
    """Each test's files go to a home of its own."""
    settings.HOME = tmp_path / "home"
    settings.HOME.mkdir()
    return settings.HOME


@pytest.fixture
def command(db):
    """Run a command in this process and return its standard output."""

    def run(*arguments):
        out = io.StringIO()
        call_command(*map(str, arguments), stdout=out, stderr=io.StringIO())
        return out.getvalue()

    return run


class Shell:
    """The real command line, in other processes, on a home of its own."""

    def __init__(self, home):
        self.home = home
        self.env = {**os.environ, "CALLSHEET_HOME": str(home), "PYTHONPATH": str(ROOT)}

    def __call__(self, *arguments, status=0):
        done = subprocess.run(self.spell(arguments), env=self.env, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def start(self, *arguments, **options):
        return subprocess.Popen(self.spell(arguments), env=self.env, text=True, **options)

    def spell(self, arguments):
        return [sys.executable, str(ROOT / "manage.py"), *map(str, arguments)]


@pytest.fixture
def shell(tmp_path):
    return Shell(tmp_path / "shell-home")
