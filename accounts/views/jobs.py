"""Starting long work from a page, and watching it."""

from datetime import timedelta
from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django_htmx.http import HttpResponseClientRefresh

from accounts.models.jobs import Job
from accounts.models.team import Role
from accounts.services.jobs import list_open_jobs
from accounts.tasks import queue_command
from accounts.views.access import Request, allow, go_back

LONG_WAIT = timedelta(seconds=30)


def start_job(
    request: Request, kind: str, title: str, then: str, back: str = "", **arguments: Any
) -> HttpResponse:
    """Queue a job, unless the same one is open, and go to its progress and from there to `then`."""
    same = (job for job in list_open_jobs() if (job.kind, job.arguments) == (kind, arguments))
    job = next(same, None) or Job.objects.create(
        kind=kind,
        title=title,
        arguments=arguments,
        user=request.user,
        then=then,
        back=back or go_back(request).url,
    )
    queue_command("run_job", str(job.pk))
    return redirect("job", job.pk)


@allow(Role.LEAD)
def show_job(request: Request, job_id: int) -> HttpResponse:
    list_open_jobs()
    job = get_object_or_404(Job, id=job_id)
    if job.user_id != request.user.pk and not request.user.is_admin:
        raise PermissionDenied("Someone else started this.")
    context = {"job": job, "is_stuck": timezone.now() - job.queued_at > LONG_WAIT}
    if request.htmx:
        if not job.is_open:
            return HttpResponseClientRefresh()
        return render(request, "accounts/data/progress.html", context)
    if job.status == Job.Status.QUEUED and context["is_stuck"]:
        # A worker that is stopped just as it takes a task loses it.
        queue_command("run_job", str(job.pk))
    if job.status == Job.Status.DONE:
        if job.message:
            messages.success(request, job.message)
        return redirect(job.then)
    return render(request, "accounts/data/job.html", context)
