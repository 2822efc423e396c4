import pandas as pd
from django.core.files.uploadedfile import SimpleUploadedFile

from accounts.models.imports import Import
from accounts.models.jobs import Job
from accounts.models.sources import DataSource
from accounts.models.team import Role
from accounts.services.imports import import_frames
from accounts.services.uploads import import_upload, receive_files, sample_upload
from tests.access import Row


def send(world, rows=b""):
    file = SimpleUploadedFile("notes.csv", b"account_id,written_at\na1,2026-01-05\n" + rows)
    upload = receive_files([file], world.team.admin)
    sample_upload(upload)
    return upload


def make_import(world):
    import_frames({"aliases": pd.DataFrame({"alias": ["x"], "account_id": ["a1"]})})
    return [Import.objects.get().pk]


def make_rejects(world):
    upload = send(world, b"a1,soon\n")
    return [import_upload(upload, world.team.admin, skip_bad_rows=True)[0].batch.id]


def make_source(world):
    return [DataSource.objects.create(name="exports", folder="/srv/exports").pk]


def make_job(world):
    return [Job.objects.create(kind="pull", user=world.team.lead, then="/", back="/").pk]


PAGES = "data import_history unmatched matched sources add_source readiness erase after_import"
STEPS = "setup setup_data setup_labels setup_backtest setup_release"
ROWS = [
    *(Row(name, Role.ADMIN) for name in f"{PAGES} {STEPS}".split()),
    Row("table_template", Role.ADMIN, args=lambda world: ["usage"]),
    Row("undo_import", Role.ADMIN, "post", make_import),
    Row("rejects", Role.ADMIN, args=make_rejects),
    Row("upload_files", Role.ADMIN, "post"),
    Row("upload", Role.ADMIN, args=lambda world: [send(world).pk]),
    Row("map_part", Role.ADMIN, args=lambda world: [send(world).parts.get().pk]),
    Row("source", Role.ADMIN, args=make_source),
    Row("act_on_source", Role.ADMIN, "post", make_source),
    Row("job", Role.LEAD, args=make_job),
]
