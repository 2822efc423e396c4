from django.db import models

from accounts.models.account import Account
from scoring.models.runs import Run


class ListEntry(models.Model):
    """An account on a week's call list."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="entries")
    account = models.ForeignKey(Account, models.CASCADE, related_name="entries")
    rank = models.PositiveIntegerField(help_text="Has no gaps, which would betray the holdout")
    risk = models.FloatField(null=True)
    value = models.FloatField(null=True)
    renews_on = models.DateField(null=True)
    call_by = models.DateField()
    reasons = models.JSONField(default=list)

    class Meta:
        ordering = ["run", "rank"]
        constraints = [models.UniqueConstraint(fields=["run", "account"], name="listed_once")]

    def __str__(self) -> str:
        return f"{self.rank}. {self.account_id}"
