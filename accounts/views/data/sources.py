"""The sources that refresh the data by themselves."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from accounts.core.errors import Refused
from accounts.core.tables import TABLES
from accounts.models.sources import DataSource
from accounts.models.team import Role
from accounts.selectors.sources import list_allowed_folders, list_connections
from accounts.services.sources import pause_source, remove_source, save_source
from accounts.views.access import Request, allow
from accounts.views.jobs import start_job

SKIPPING = "Take the other rows when some cannot be read. Those skipped are under History."


class FolderForm(forms.Form):
    name = forms.CharField(max_length=64)
    folder = forms.CharField(max_length=1000)
    table = forms.ChoiceField(
        choices=[("", "Recognise each file"), *((name, name) for name in TABLES)], required=False
    )
    skip_bad_rows = forms.BooleanField(required=False, help_text=SKIPPING)

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        roots = " or ".join(map(str, list_allowed_folders()))
        self.fields["folder"].help_text = f"On the server, inside {roots}." if roots else ""


class QueryForm(forms.Form):
    name = forms.CharField(max_length=64)
    connection = forms.ChoiceField(choices=lambda: [(name, name) for name in list_connections()])
    table = forms.ChoiceField(choices=[("", "Choose…"), *((name, name) for name in TABLES)])
    query = forms.CharField(
        widget=forms.Textarea({"rows": 8, "spellcheck": "false"}),
        max_length=50_000,
        help_text="One SELECT. Columns are recognised as in a file; rename any with AS.",
    )
    cursor_column = forms.CharField(
        label="Column for new rows",
        required=False,
        max_length=255,
        help_text="Best a time of last change, such as updated_at. Blank: read all rows each time.",
    )
    look_back_days = forms.IntegerField(label="Days to read again", min_value=1, max_value=365)
    every_hours = forms.IntegerField(label="Hours between pulls", min_value=1, max_value=720)
    skip_bad_rows = forms.BooleanField(required=False, help_text=SKIPPING)


@allow(Role.ADMIN)
def show_sources(request: Request) -> HttpResponse:
    context = {
        "sources": DataSource.objects.all(),
        "failing": DataSource.objects.filter(paused=False).exclude(error="").count(),
        "connections": list_connections(),
        "folders": list_allowed_folders(),
    }
    return render(request, "accounts/data/sources.html", context)


@allow(Role.ADMIN)
def edit_source(request: Request, source_id: int = 0) -> HttpResponse:
    source = get_object_or_404(DataSource, id=source_id) if source_id else DataSource()
    is_folder = bool(source.folder) if source_id else request.GET.get("kind") == "folder"
    kind = FolderForm if is_folder else QueryForm
    form = kind(request.POST or None, initial={n: getattr(source, n) for n in kind.base_fields})
    if form.is_valid():
        try:
            for name, value in form.cleaned_data.items():
                setattr(source, name, value)
            save_source(source, request.user, list_allowed_folders())
            return _start_pull(request, source)
        except Refused as refusal:
            form.add_error(None, str(refusal))
    context = {"form": form, "source": source, "is_folder": is_folder}
    return render(request, "accounts/data/source.html", context)


@allow(Role.ADMIN)
@require_POST
def act_on_source(request: Request, source_id: int) -> HttpResponse:
    source, action = get_object_or_404(DataSource, id=source_id), request.POST.get("action")
    if action == "pull":
        return _start_pull(request, source)
    if action == "remove":
        remove_source(source, request.user)
        messages.success(request, f"Removed {source}. What it imported stays.")
    elif action in ("pause", "resume"):
        pause_source(source, action == "pause", request.user)
    return redirect("sources")


def _start_pull(request: Request, source: DataSource) -> HttpResponse:
    then, back = reverse("sources"), reverse("source", args=[source.pk])
    return start_job(request, "pull", f"Pulling {source}", then, back, source=source.pk)
