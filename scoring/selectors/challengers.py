"""The challenger, and how far it has come."""

from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

from django.conf import settings as deployment

from accounts.core.calendar import WEEK, count_weeks
from scoring.models.registry import ModelVersion
from scoring.models.runs import Run
from scoring.models.shadows import Shadow

WEEKS_TO_PROMOTE = 6


def read_challenger() -> ModelVersion | None:
    return ModelVersion.objects.filter(status=ModelVersion.Status.CHALLENGER).last()


def locate_shadow(week: date) -> Path:
    return deployment.HOME / "shadows" / f"{week}.parquet"


@dataclass(frozen=True)
class Standing:
    """`weeks` are the released weeks that a challenger scored, oldest first.

    `error` is from the last week that it was tried in. A blank bar means that it may go ahead.
    """

    model: ModelVersion
    weeks: list[Shadow]
    error: str

    @property
    def trial_weeks(self) -> int:
        return sum(shadow.share > 0 for shadow in self.weeks)

    @property
    def bar_to_trial(self) -> str:
        if self.error:
            return f"It was kept out of the last week. {self.error}"
        if not self.weeks:
            return "It has not scored a week yet. It starts in shadow with the next list."
        trained = self.model.report["settings"]
        grace = trained["grace_days"] if self.model.report["kind"] == "subscription" else 0
        wait = count_weeks(trained["horizon_days"] + grace) * WEEK
        if self.weeks[-1].run.week - self.weeks[0].run.week < wait:
            ready = self.weeks[0].run.week + wait
            return f"It stays in shadow until its first labels mature, with the list of {ready}."
        return ""

    @property
    def bar_to_promotion(self) -> str:
        if self.bar_to_trial:
            return self.bar_to_trial
        if len(self.weeks) < WEEKS_TO_PROMOTE:
            return f"It has scored {len(self.weeks)} weeks, and needs {WEEKS_TO_PROMOTE}."
        return "" if self.trial_weeks else "It must first make a share of one week's list."

    def has_had_its_turn(self, day: date) -> bool:
        """Whether a newer model may take its place unasked: it is broken, or was passed over."""
        waited = bool(self.weeks) and day - self.weeks[0].run.week > timedelta(weeks=20)
        return bool(self.error) or (waited and not self.model.trial_share)


def read_standing() -> Standing | None:
    if not (model := read_challenger()):
        return None
    tried = model.shadows.filter(run__status__in=[Run.Status.RELEASED, Run.Status.HELD])
    shadows = list(tried.select_related("run").order_by("run__week"))
    weeks = [one for one in shadows if not one.error and one.run.status == Run.Status.RELEASED]
    return Standing(model, weeks, shadows[-1].error if shadows else "")
