"""The challengers of the `neural` extra. Nothing here imports PyTorch until it is used."""

from importlib.util import find_spec

from accounts.core.errors import Refused

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


def require_extra(*modules: str) -> None:
    if missing := [name for name in modules if find_spec(name) is None]:
        raise Refused(
            f"This model needs {missing[0]}, which is not installed. "
            "Install Callsheet with its neural extra, as `callsheet[neural]`."
        )
