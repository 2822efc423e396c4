"""What is drawn beside a week's list. It hangs off the snapshot, and is discarded with it."""

from django.db import models

from accounts.models.account import Account
from scoring.models.runs import Snapshot


class Pick(models.Model):
    """How a flagged account was picked and what it is offered, while either is left to chance."""

    snapshot = models.ForeignKey(Snapshot, models.CASCADE, related_name="picks")
    account = models.ForeignKey(Account, models.CASCADE, related_name="+")
    probability = models.FloatField(help_text="Of being flagged: 1 unless it was explored")
    risk = models.FloatField(null=True)
    offer = models.CharField(max_length=60, blank=True)
    cost = models.FloatField(null=True)
    probabilities = models.JSONField(default=dict, help_text="The chance it had of each offer")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["snapshot", "account"], name="picked_once")]

    def __str__(self) -> str:
        return f"{self.account_id}: {self.offer}"


class Coupon(models.Model):
    """An account's episode on the coupon list, which has a holdout of its own."""

    snapshot = models.ForeignKey(Snapshot, models.CASCADE, related_name="coupons")
    account = models.ForeignKey(Account, models.CASCADE, related_name="+")
    held_out = models.BooleanField()
    probability = models.FloatField(help_text="The chance it had of drawing this arm")
    risk = models.FloatField()
    value = models.FloatField(null=True)
    ends = models.DateField(db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["snapshot", "account"], name="one_coupon")]

    def __str__(self) -> str:
        return f"{self.account_id}: {'held out' if self.held_out else 'coupon'}"
