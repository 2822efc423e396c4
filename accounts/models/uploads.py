from pathlib import Path
from uuid import uuid4

from django.conf import settings
from django.db import models
from django.utils import timezone

from accounts.models.team import User


class Upload(models.Model):
    """Files sent from a browser, kept only until they are imported or given up."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    sent_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Upload of {self.sent_at:%Y-%m-%d %H:%M}"

    @property
    def folder(self) -> Path:
        return locate_uploads() / self.id.hex

    def list_files(self) -> list[Path]:
        """In the order sent. Each has a folder to itself, so that it keeps its own name."""
        return sorted(self.folder.glob("files/*/*"))


class Part(models.Model):
    """One table in an upload: a file, a workbook's sheet or an archive's member."""

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="parts")
    file = models.PositiveIntegerField(help_text="Which of the upload's files it is in")
    place = models.PositiveIntegerField(help_text="Which of that file's tables it is")
    name = models.TextField()
    sheet = models.TextField(blank=True)
    headers = models.JSONField()
    numbered = models.BooleanField()
    first_row = models.PositiveIntegerField()
    given = models.JSONField(default=dict, help_text="What the person changed, as a Mapping")
    left_out = models.BooleanField(default=False)

    class Meta:
        ordering = ["file", "place"]

    def __str__(self) -> str:
        return f"{self.name}, sheet {self.sheet}" if self.sheet else self.name

    @property
    def sample(self) -> Path:
        """Its first rows as they came, from which previews are made."""
        return self.upload.folder / f"{self.file}-{self.place}.sample"


def locate_uploads() -> Path:
    return settings.HOME / "uploads"
