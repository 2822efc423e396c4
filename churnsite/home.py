"""The folder that holds all state."""

import os
import secrets
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path


def find_home() -> Path:
    named = os.environ.get("CALLSHEET_HOME")
    return Path(named).expanduser().resolve() if named else user_data_path("callsheet")


def read_secret_key(home: Path) -> str:
    """Return the home's secret key, creating the home and the key on first use."""
    path = home / "secret_key"
    if not path.exists():
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(home / "setup.lock"):
            if not path.exists():
                draft = path.with_suffix(".new")
                draft.touch(mode=0o600)
                draft.write_text(secrets.token_urlsafe(50))
                draft.replace(path)
    return path.read_text()
