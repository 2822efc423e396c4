"""From a URL to something that its visitor may see. Anything else is a 404."""

from urllib.parse import quote, unquote

from django.core.exceptions import PermissionDenied
from django.shortcuts import get_object_or_404
from django.utils import timezone

from accounts.models.account import Account
from accounts.selectors.team import read_rota
from accounts.views.access import Request
from scoring.models.queue import ListEntry
from scoring.models.treatments import Treatment
from scoring.selectors.visible import read_visible_accounts, read_visible_entries


class AccountConverter:
    """Any id as one path segment: percent-encoding with `~`, which no proxy decodes or tidies."""

    regex = "[^/]+"

    def to_url(self, value: str) -> str:
        return quote(value, safe="").replace("~", "%7E").replace(".", "%2E").replace("%", "~")

    def to_python(self, value: str) -> str:
        return unquote(value.replace("~", "%")).replace("\0", "")


def get_account(request: Request, account_id: str) -> Account:
    accounts = read_visible_accounts(request.user, read_rota(timezone.localdate()), account_id)
    return get_object_or_404(accounts)


def get_entry(request: Request, entry_id: int) -> ListEntry:
    entries = read_visible_entries(request.user, read_rota(timezone.localdate()))
    return get_object_or_404(entries, pk=entry_id)


def get_call(request: Request, call_id: int) -> Treatment:
    """A call that the visitor may change: any for a manager, else only their own."""
    calls = Treatment.objects.select_related("account")
    if request.user.is_manager:
        return get_object_or_404(calls, pk=call_id)
    call = get_object_or_404(calls, pk=call_id, caller=request.user)
    if call.logged_by_id != request.user.pk:
        raise PermissionDenied("Only a manager can change a call that someone else logged.")
    return call
