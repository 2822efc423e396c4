from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse

from accounts.models.team import Role
from accounts.views.access import Request, allow
from accounts.views.jobs import start_job


@allow(Role.LEAD)
def try_fault(request: Request) -> HttpResponse:
    if request.method != "POST":
        return render(request, "monitoring/health/faults.html")
    fault, page = request.POST.get("fault", ""), reverse("data_health")
    return start_job(request, "replay_monday", "Living Monday again", page, fault=fault)
