"""How long work says where it is, without knowing who is watching."""

from collections.abc import Callable

Progress = Callable[[str, float], None]
"""Called with the step that is starting and the share of the whole already done (0 to 1)."""


def ignore_progress(step: str, done: float) -> None:
    """The Progress for work that nobody watches."""


def narrow_progress(progress: Progress, start: float, end: float) -> Progress:
    """Report a part's own 0 to 1 as `start` to `end` of the whole."""
    return lambda step, done: progress(step, start + done * (end - start))
