from django.db import models

from accounts.models.account import Account


class Trouble(models.Model):
    """What billing says about an account now, as against on Monday. Rebuilt after each import."""

    class Kind(models.TextChoices):
        NOTICE = "notice", "Gave notice"
        CANCELLED = "cancelled"
        FAILED_PAYMENT = "failed_payment", "Payment failed"

    account = models.ForeignKey(Account, models.CASCADE, related_name="troubles", db_index=False)
    kind = models.CharField(max_length=16, choices=Kind)
    since = models.DateField(null=True)
    ends = models.DateField(null=True, help_text="When a notice takes effect")
    amount = models.FloatField(null=True, help_text="Annual value, or the payment that failed")
    currency = models.TextField(blank=True)

    class Meta:
        indexes = [models.Index(fields=["account", "kind"]), models.Index(fields=["kind", "since"])]

    def __str__(self) -> str:
        return self.get_kind_display()
