from django.db import models
from django.utils import timezone

from accounts.models.account import Account
from accounts.models.team import User


class AuditEvent(models.Model):
    """One change, or one look at a secret. No user means the command line or the schedule."""

    at = models.DateTimeField(default=timezone.now, db_index=True)
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    action = models.CharField(max_length=64, db_index=True)
    account = models.ForeignKey(Account, models.CASCADE, null=True, related_name="+")
    detail = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.action
