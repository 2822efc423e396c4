"""What to do about each group of reasons, until the team writes its own."""

from collections.abc import Mapping, Sequence

PLAYS = {
    "usage": "Ask what changed for their team, and offer a working session",
    "support": "Check in on their support issue, and agree who will close it",
    "notes": "Take up what was noted, and ask what would settle it",
    "billing": "Go through recent invoices, and confirm the payment details",
    "contract": "Review what they get from their plan before it renews",
    "orders": "Ask how the last order went, and what they need next",
    "columns": "Ask how things are going, and listen for what has changed",
    "value": "Hold a short review of their goals for the year",
}
GROUP_NAMES = {"columns": "Your own columns", "value": "Account size"}


def suggest_action(
    reasons: Sequence[Mapping[str, str]], playbook: Mapping[str, str], offer: str = ""
) -> str:
    """The offer drawn for the account, if any, and the play for the first reason that has one."""
    plays = (playbook.get(reason["group"]) for reason in reasons)
    return ". ".join(filter(None, [offer and f"Offer: {offer}", next(filter(None, plays), "")]))
