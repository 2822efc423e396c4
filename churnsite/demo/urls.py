"""Ways in without a password. They are routed only in the demo's own process."""

from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_POST

from accounts.models.team import Role
from accounts.selectors.team import read_team
from churnsite.demo.fault_page import try_fault


@login_not_required
def arrive(request: HttpRequest) -> HttpResponse:
    return redirect("calls") if request.user.is_authenticated else _sign_in(request, Role.CALLER)


@login_not_required
@require_POST
def enter(request: HttpRequest) -> HttpResponse:
    role = next((one for one in Role if str(one.value) == request.POST.get("role")), Role.CALLER)
    return _sign_in(request, role)


def _sign_in(request: HttpRequest, role: Role) -> HttpResponse:
    if person := read_team().filter(role=role).order_by("id").first():
        login(request, person)
    return redirect("team" if role == Role.MANAGER else "calls")


urlpatterns = [
    path("", arrive),
    path("demo/", enter, name="demo_enter"),
    path("demo/faults/", try_fault),
]
