"""Watched folders."""

from collections.abc import Sequence
from pathlib import Path

from accounts.core.errors import Refused
from accounts.core.reading.files import is_data_file


def check_folder(text: str, home: Path, allowed: Sequence[Path] | None) -> Path:
    """The folder that `text` names, which must lie in one of `allowed` unless that is None."""
    try:
        folder = Path(text).expanduser().resolve()
    except (OSError, ValueError, RuntimeError):
        raise Refused("That is not a folder's path.") from None
    # Judged before looking, so that a refusal never says what exists elsewhere on the server.
    if allowed is not None and not any(folder.is_relative_to(root) for root in allowed):
        roots = ", ".join(map(str, allowed)) or "none is set"
        raise Refused(f"The folder must be inside one that CALLSHEET_FOLDERS names ({roots}).")
    if folder.is_relative_to(home.resolve()):
        raise Refused("The folder must be outside Callsheet's own data folder.")
    if not folder.is_dir():
        raise Refused(f"There is no folder at {folder}.")
    return folder


def list_stamps(folder: Path) -> dict[str, list[int]]:
    """Each data file's time of change and size, oldest first. Links are never followed."""
    try:
        if folder.resolve() != folder:
            raise Refused(f"{folder} has become a link to another folder. Add that one instead.")
        files = [path for path in folder.iterdir() if is_data_file(path.name)]
        stamps = {p.name: stamp_file(p) for p in files if p.is_file() and not p.is_symlink()}
    except OSError as error:
        raise Refused(f"{folder} cannot be read: {error.strerror}.") from None
    return dict(sorted(stamps.items(), key=lambda pair: (pair[1][0], pair[0])))


def stamp_file(path: Path) -> list[int]:
    found = path.lstat()
    return [found.st_mtime_ns, found.st_size]
