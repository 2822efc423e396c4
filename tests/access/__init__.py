"""Who may open which URL. Each module here but the test lists its pages as `ROWS`."""

from collections.abc import Callable
from dataclasses import dataclass

from accounts.models.team import Role

ANYONE = 0
TOKEN = max(Role) + 1


@dataclass
class Row:
    """A URL's name and the lowest role that may use it.

    `args` takes the world (`.team`, `.run`, `.entry`), makes any rows that the URL needs, and
    returns its arguments.
    """

    name: str
    role: int
    method: str = "get"
    args: Callable = lambda world: []
