from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse

from accounts.core.errors import Refused
from accounts.models.account import Account
from accounts.models.team import Role
from accounts.views.access import Request, allow
from accounts.views.jobs import start_job

MOST_FOUND = 10


@allow(Role.ADMIN)
def erase_account(request: Request) -> HttpResponse:
    """Find a customer, then erase it once its id has been typed."""
    if request.method == "POST":
        key = request.POST.get("account", "")
        if not key or "\0" in key or request.POST.get("confirm", "").strip() != key:
            raise Refused("Type the customer's id exactly, to show that you mean this one.")
        page = reverse("erase")
        return start_job(request, "erase", "Erasing a customer", page, back=page, key=key)
    key, text = (request.GET.get(name, "").replace("\0", "").strip() for name in ("account", "q"))
    alike = Q(id=text) | Q(name__icontains=text) | Q(email__iexact=text)
    context = {
        "key": key,
        "account": Account.objects.filter(id=key).first(),
        "q": text,
        "found": Account.objects.filter(alike).order_by("name")[:MOST_FOUND] if text else [],
    }
    return render(request, "churnsite/erase.html", context)
