"""Uploading files, reviewing how they will be read, and importing them."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from accounts.core.errors import Refused
from accounts.core.reading.mapping import Mapping
from accounts.core.reading.recognise import list_presets
from accounts.core.tables import TABLES
from accounts.models.team import Role
from accounts.models.uploads import Part, Upload
from accounts.selectors.uploads import propose_part, review_part
from accounts.services.uploads import discard_upload, receive_files, sample_upload
from accounts.templatetags.advice import for_page
from accounts.views.access import Request, allow
from accounts.views.data.mapping_form import MappingForm
from accounts.views.jobs import start_job

SMALL_BYTES = 8 << 20
"""Files up to this size are opened at once; larger ones by the worker."""


@allow(Role.ADMIN)
@require_POST
def upload_files(request: Request) -> HttpResponse:
    upload = receive_files(request.FILES.getlist("files"), request.user)
    review = reverse("upload", args=[upload.pk])
    if sum(path.stat().st_size for path in upload.list_files()) > SMALL_BYTES:
        return start_job(request, "sample", "Opening your files", review, upload=str(upload.pk))
    try:
        sample_upload(upload)
    except Refused as refusal:
        raise Refused(for_page(refusal)) from None
    return redirect(review)


@allow(Role.ADMIN)
def review_upload(request: Request, upload_id: UUID) -> HttpResponse:
    upload = Upload.objects.filter(id=upload_id).first()
    if upload is None:
        messages.warning(request, "That upload has been imported or discarded.")
        return redirect("data")
    if "discard" in request.POST:
        discard_upload(upload)
        return redirect("data")
    if request.method == "POST":
        return start_job(
            request,
            "import",
            "Importing your files",
            then=reverse("after_import"),
            back=request.path,
            upload=str(upload.pk),
            skip_bad_rows="skip_bad_rows" in request.POST,
        )
    reviews = [review_part(part, request.business, rows=4) for part in upload.parts.all()]
    kept = [review for review in reviews if not review.part.left_out]
    unmapped = [review for review in kept if not review.is_mapped]
    context = {"upload": upload, "reviews": reviews, "kept": kept, "unmapped": unmapped}
    return render(request, "accounts/data/upload.html", context)


@allow(Role.ADMIN)
def map_part(request: Request, part_id: int) -> HttpResponse:
    part = get_object_or_404(Part, id=part_id)
    if "left_out" in request.POST:
        part.left_out = request.POST["left_out"] == "yes"
        part.save()
        return redirect("upload", part.upload_id)
    if "table" in request.POST:
        _choose_table(part, request.POST["table"], request.POST.get("preset", ""))
        return redirect("map_part", part.pk)
    review = review_part(part, request.business, rows=8)
    form = MappingForm(request.POST or None, part) if review.proposal else None
    if form and form.is_valid():
        _save_given(part, form.read_given())
        is_done = "done" in request.POST
        return redirect("upload", part.upload_id) if is_done else redirect("map_part", part.pk)
    context = {"part": part, "review": review, "form": form, "tables": TABLES.values()}
    return render(request, "accounts/data/mapping.html", context | {"presets": list_presets()})


def _choose_table(part: Part, table: str, preset: str) -> None:
    """Start again from another table or layout. A layout implies its table."""
    try:
        before = propose_part(part).mapping.table
    except Refused:
        before = ""
    if table != before:
        _save_given(part, Mapping(table=table))
    else:
        _save_given(part, Mapping(table=table if preset == "none" else "", preset=preset))


def _save_given(part: Part, given: Mapping) -> None:
    propose_part(part, given)
    part.given = given.model_dump(mode="json", exclude_defaults=True)
    part.save()
