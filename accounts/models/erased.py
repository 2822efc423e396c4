from django.db import models


class ErasedKey(models.Model):
    """All that is kept of an erased customer: enough to know its key, but not to read it."""

    digest = models.CharField(primary_key=True, max_length=64, help_text="SHA-256 of salt and key")
    salt = models.CharField(max_length=32, help_text="The same in every row of one install")
    customer = models.UUIDField(help_text="Random, and shared by the keys of one customer")

    def __str__(self) -> str:
        return self.digest[:12]
