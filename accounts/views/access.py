"""Who may open a page."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.utils import timezone
from django.utils.cache import add_never_cache_headers
from django.utils.http import url_has_allowed_host_and_scheme
from django_htmx.middleware import HtmxDetails

from accounts.core.errors import Refused
from accounts.core.settings import Settings
from accounts.models.team import Role, User
from accounts.selectors.settings import read_settings

View = Callable[..., HttpResponseBase]


class Request(HttpRequest):
    """A request as a view under `allow` receives it."""

    user: User
    htmx: HtmxDetails
    business: Settings


@dataclass(frozen=True)
class Link:
    """An entry in the sidebar, shown to those whom its view allows."""

    label: str
    url_name: str
    icon: str
    section: str = ""
    order: int = 50


def allow(role: Role) -> Callable[[View], View]:
    """Open a view to `role` and those above it.

    The view runs in the business's time zone, with its settings as `request.business`. A POST
    that raises `Refused` shows the message on the page that it came from.
    """

    def decorate(view: View) -> View:
        @wraps(view)
        def guard(request: Request, *args: Any, **kwargs: Any) -> HttpResponseBase:
            if request.user.role < role:
                raise PermissionDenied(f"This needs the {role.label.lower()} role.")
            request.business = read_settings()
            try:
                with timezone.override(request.business.timezone):
                    response = view(request, *args, **kwargs)
            except Refused as refusal:
                if request.htmx:
                    text = "text/plain; charset=utf-8"
                    return HttpResponse(str(refusal), content_type=text, status=409)
                if request.method != "POST":
                    return render(request, "refused.html", {"refusal": refusal}, status=409)
                messages.error(request, str(refusal))
                return go_back(request)
            add_never_cache_headers(response)
            return response

        guard.role = role  # type: ignore[attr-defined]
        return guard

    return decorate


def go_back(request: HttpRequest) -> HttpResponseRedirect:
    """Redirect to the page that sent this request."""
    page = request.headers.get("Referer", "")
    is_ours = url_has_allowed_host_and_scheme(page, request.get_host())
    return HttpResponseRedirect(page if is_ours else "/")
