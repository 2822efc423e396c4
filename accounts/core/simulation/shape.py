"""What can be varied between simulated companies."""

from dataclasses import dataclass
from typing import Literal

from accounts.core.errors import Refused


@dataclass(frozen=True)
class Shape:
    """A shop reads `churn` and `tickets` relative to their defaults, and the last two."""

    churn: float = 0.02
    """Roughly the share of accounts that cancel in 30 days."""
    annual_share: float = 0.35
    """Roughly the share of accounts on annual contracts."""
    usage: float = 12
    """Roughly the usage rows of an account in a week."""
    tickets: float = 0.35
    """Roughly the tickets of an account in 30 days."""
    seats: float = 6
    """The median account's seats."""
    save_rate: float = 0.3
    """The share of leavers that would stay if all were called."""
    effect: Literal["varied", "same", "none"] = "varied"
    """Whether a call's chance of saving a leaver differs by account, is equal, or is zero."""

    def __post_init__(self) -> None:
        limits = {
            "churn": (0, 0.15),
            "annual_share": (0, 1),
            "usage": (0, 1000),
            "tickets": (0, 10),
            "seats": (1, 500),
            "save_rate": (0, 1),
        }
        for name, (low, high) in limits.items():
            if not low <= getattr(self, name) <= high:
                raise Refused(f"{name} must be from {low} to {high}, not {getattr(self, name)}.")
        if self.effect not in ("varied", "same", "none"):
            raise Refused(f"effect must be varied, same or none, not {self.effect}.")

    @property
    def restlessness(self) -> float:
        """Churn as a multiple of the default."""
        return self.churn / Shape.churn
