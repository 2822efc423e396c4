"""Ways to drive the Data page, and to see what it stored."""

import pyarrow.parquet as pq
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from accounts.core.store import open_tables
from accounts.models.jobs import Job
from accounts.selectors.settings import read_settings
from accounts.selectors.store import read_store


def ask(query):
    with open_tables(read_store(), read_settings()) as engine:
        return engine.connection.execute(query).fetchall()


def send_files(client, files):
    sent = [
        SimpleUploadedFile(name, text if isinstance(text, bytes) else text.encode())
        for name, text in files.items()
    ]
    return client.post("/data/uploads/", {"files": sent}, follow=True, HTTP_REFERER="/data/")


def finish_job(client):
    """Do the newest job as the worker would, and give the page that it leads to."""
    job = Job.objects.last()
    call_command("run_job", job.pk)
    return client.get(f"/jobs/{job.pk}/", follow=True)


def search_home(home, texts):
    """The files that hold any of `texts`, as bytes or, since it is compressed, inside Parquet."""
    found = []
    for path in filter(lambda path: path.is_file(), home.rglob("*")):
        content = path.read_bytes()
        if content.startswith(b"PAR1"):
            for column in pq.ParquetFile(path).read().columns:
                for chunk in column.chunks:
                    content += repr(getattr(chunk, "dictionary", chunk).to_pylist()).encode()
        if any(text.encode() in content or text in path.name for text in texts):
            found.append(path.relative_to(home))
    return found
