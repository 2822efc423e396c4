"""Open episodes, and the families that share one."""

from datetime import date

from accounts.models.account import Account
from scoring.core.policy import Policy, exclude_episodes, trace_families
from scoring.models.runs import HoldoutAssignment, Run


def read_families() -> dict[str, str]:
    """Each child account's top parent."""
    return trace_families(
        dict(Account.objects.exclude(parent_id="").values_list("id", "parent_id"))
    )


def read_episode_exclusions(week: date, policy: Policy, families: dict[str, str]) -> dict[str, str]:
    """The accounts whose episodes would overlap one opened in `week`, later weeks' included."""
    overlapping = HoldoutAssignment.objects.filter(
        run__status=Run.Status.RELEASED, ends__gt=week, run__week__lt=week + policy.episode
    )
    return exclude_episodes(set(overlapping.values_list("account", flat=True)), families)
