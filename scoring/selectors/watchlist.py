"""The watchlist. It draws on the call lists, and on accounts in neither arm: never the holdout."""

from dataclasses import dataclass
from typing import Any

from accounts.models.account import Account
from accounts.models.team import User
from accounts.selectors.team import Rota
from scoring.core.activity.reading import read_largest
from scoring.core.outlook.watch import BANDS, Band, find_band
from scoring.models.activity import Trouble
from scoring.models.queue import Snooze
from scoring.models.runs import Prediction, Run
from scoring.selectors.outlook import locate_chances, read_some_chances
from scoring.selectors.queue import DO_NOT_CALL, read_playbook
from scoring.selectors.visible import read_visible_entries
from scoring.selectors.worklist import Status, add_status

FURTHER_OUT = 15
LOOKED_AT = 3000
GONE = Trouble.objects.filter(kind__in=[Trouble.Kind.NOTICE, Trouble.Kind.CANCELLED])


@dataclass(frozen=True)
class Watched:
    account: Account
    value: float | None
    chances: dict[str, Any]
    caller: User | None = None
    status: str = ""


@dataclass(frozen=True)
class Group:
    band: Band
    play: str
    accounts: list[Watched]


def read_watchlist(run: Run, usual: float, user: User, rota: Rota) -> list[Group]:
    """The open entries that `user` may see, by time left, with the most at stake first.

    One that is safer than `usual` was listed for its value, and a save offer would be wasted on it.
    """
    entries = add_status(read_visible_entries(user, rota).filter(closes__gt=run.week), rota.day)
    entries = entries.filter(status__lt=Status.SNOOZED).exclude(account__in=GONE.values("account"))
    latest = {
        entry.account_id: entry
        for entry in entries.select_related("account", "assignee").order_by("run__week")
    }
    chances = read_some_chances(run, list(latest))
    watched = [
        Watched(
            entry.account, entry.value, chances[key], entry.assignee, Status(entry.status).label
        )
        for key, entry in latest.items()
        if key in chances and chances[key]["total"] >= usual
    ]
    watched.sort(key=lambda one: -one.chances["total"] * (one.value or 1))
    playbook = read_playbook()
    return [
        Group(
            band,
            playbook[band.key],
            [one for one in watched if find_band(one.chances["weeks_left"]) == band],
        )
        for band in BANDS
    ]


def read_further_out(run: Run, rota: Rota) -> list[Watched]:
    """Accounts whose risk lies beyond this list's window, in families with no episode open."""
    from scoring.core.policy import Policy  # Late: it loads pandas.
    from scoring.selectors.episodes import read_episode_exclusions, read_families

    busy = read_episode_exclusions(run.week, Policy(**run.policy), read_families())
    largest = read_largest(locate_chances(run), "later_stake", LOOKED_AT)
    order = {key: place for place, key in enumerate(largest) if key not in busy}
    scores = (
        run.predictions.filter(account__in=order, exclusion=Prediction.Exclusion.BELOW_CUT)
        .exclude(account__in=Account.objects.filter(DO_NOT_CALL))
        .exclude(account__in=Snooze.objects.filter(until__gt=rota.day).values("account"))
        .exclude(account__in=GONE.values("account"))
        .exclude(account__in=run.entries.values("account"))
    )
    values = dict(scores.values_list("account", "value"))
    keys = sorted(values, key=order.__getitem__)[:FURTHER_OUT]
    accounts, chances = Account.objects.in_bulk(keys), read_some_chances(run, keys)
    return [Watched(accounts[key], values[key], chances[key]) for key in keys]
