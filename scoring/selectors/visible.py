"""What each person may see. Every page, export and API route starts here.

Nothing in this module reads the holdout. A caller sees an account only by way of its place on a
list, so a held-out account looks exactly like any other that is not listed.
"""

from django.db.models import Q, QuerySet

from accounts.models.account import Account
from accounts.models.team import User
from accounts.selectors.team import Rota
from scoring.models.queue import ListEntry
from scoring.models.runs import Run


def read_listed() -> QuerySet[ListEntry]:
    return ListEntry.objects.filter(run__status=Run.Status.RELEASED)


def match_pool(rota: Rota) -> Q:
    return ~Q(assignee__in=rota.list_staffed())


def read_visible_entries(user: User, rota: Rota) -> QuerySet[ListEntry]:
    if user.is_manager:
        return read_listed()
    own = Q(assignee__in=rota.list_desk(user)) | Q(previous_assignee=user)
    return read_listed().filter(own | match_pool(rota) | Q(was_pooled=True))


def read_visible_accounts(user: User, rota: Rota, only: str | None = None) -> QuerySet[Account]:
    """`only` narrows them to one id, which spares reading every list there has been."""
    accounts, entries = Account.objects.all(), read_visible_entries(user, rota)
    if only is not None:
        accounts, entries = accounts.filter(pk=only), entries.filter(account=only)
    return accounts if user.is_manager else accounts.filter(id__in=entries.values("account"))
