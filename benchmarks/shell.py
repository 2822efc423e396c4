"""Driving Callsheet as a user does: by its command line, in a throwaway home."""

import io
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd


@dataclass(frozen=True)
class Callsheet:
    home: Path

    def run(self, *arguments: object) -> str:
        done = subprocess.run(
            [sys.executable, "-m", "churnsite", *map(str, arguments)],
            env={**os.environ, "CALLSHEET_HOME": str(self.home)},
            capture_output=True,
            text=True,
        )
        if done.returncode:
            sys.exit(f"callsheet {arguments[0]} ended with {done.returncode}:\n{done.stderr}")
        return done.stdout

    def export(self, *arguments: object) -> pd.DataFrame:
        return pd.read_csv(io.StringIO(self.run("export", *arguments)), dtype={"account_id": str})


@contextmanager
def open_callsheet() -> Iterator[Callsheet]:
    with TemporaryDirectory() as home:
        yield Callsheet(Path(home))
