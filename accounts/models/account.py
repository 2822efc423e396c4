from django.db import models


class Account(models.Model):
    """A customer as it stands today. The id is the company's own, kept as text."""

    id = models.CharField(primary_key=True, max_length=255)
    name = models.TextField(blank=True)
    owner = models.TextField(blank=True)
    region = models.TextField(blank=True)
    segment = models.TextField(blank=True)
    parent_id = models.CharField(max_length=255, blank=True)
    contact_name = models.TextField(blank=True)
    email = models.TextField(blank=True)
    phone = models.TextField(blank=True)
    timezone = models.TextField(blank=True)
    created_at = models.DateField(null=True)
    # Two flags, so that an import can never clear what a caller was told.
    do_not_call_imported = models.BooleanField(default=False)
    do_not_call_asked = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.name or self.id

    @property
    def do_not_call(self) -> bool:
        return self.do_not_call_imported or self.do_not_call_asked
