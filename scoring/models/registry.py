from django.db import models
from django.utils import timezone


class Dataset(models.Model):
    """A set of training rows: the recipe that rebuilds them, and the figures to check them by."""

    version = models.CharField(primary_key=True, max_length=16)
    as_of = models.DateField()
    import_ids = models.JSONField()
    settings = models.JSONField()
    episode_weeks = models.JSONField(default=list, help_text="The lists whose calls were undone")
    outages = models.JSONField(default=list, help_text="The broken rows that were left out")
    summary = models.JSONField()
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.version


class ModelVersion(models.Model):
    """A trained model. Its artifact is a JSON file in the home, named by `version`."""

    class Status(models.TextChoices):
        CHAMPION = "champion"
        CHALLENGER = "challenger"
        BASELINE = "baseline"
        RETIRED = "retired"

    version = models.CharField(max_length=16, unique=True)
    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="model_versions")
    algorithm = models.CharField(max_length=32)
    status = models.CharField(max_length=16, choices=Status)
    chosen = models.BooleanField(help_text="Whether it won among the models trained with it")
    sees_until = models.DateField(help_text="Its labels rest on nothing dated from this day on")
    report = models.JSONField()
    trial_share = models.FloatField(default=0, help_text="A challenger's share of each list")
    replaced = models.ForeignKey(
        "self", models.SET_NULL, null=True, related_name="+", help_text="Where a rollback leads"
    )
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(
                "status", condition=models.Q(status="champion"), name="one_champion"
            )
        ]

    def __str__(self) -> str:
        return f"{self.algorithm} {self.version}"
