"""Retraining, which only ever yields a challenger and never learns from a fault."""

from datetime import date, timedelta

from accounts.core.errors import Refused
from accounts.core.progress import Progress, ignore_progress
from accounts.selectors.settings import read_settings, read_today
from monitoring.selectors.alerts import read_open_alerts
from monitoring.selectors.outages import read_outages
from monitoring.selectors.retraining import find_bar_to_retraining
from scoring.models.registry import Dataset, ModelVersion
from scoring.selectors.challengers import read_standing
from scoring.selectors.registry import read_champion
from scoring.services.training import is_defended, train

MONTH = timedelta(weeks=4)


def retrain(as_of: date | None = None, progress: Progress = ignore_progress) -> ModelVersion:
    """Train without the rows that incidents spoilt. With no working champion, nothing bars it."""
    champion = read_champion()
    if (bar := find_bar_to_retraining()) and champion and is_defended(champion):
        raise Refused(bar)
    return train(as_of, progress, read_outages())


def retrain_neural(as_of: date | None, progress: Progress, encoder: str | None) -> ModelVersion:
    from scoring.services.neural import train_neural

    if bar := find_bar_to_retraining():
        raise Refused(bar)
    return train_neural(as_of, progress, read_outages(), encoder)


def retrain_if_due(
    as_of: date | None = None, progress: Progress = ignore_progress
) -> ModelVersion | None:
    """Follow the `retrain` setting: at most monthly, and not while a challenger has its turn."""
    settings = read_settings()
    day = as_of or read_today(settings)
    worse = read_open_alerts().filter(kind="worse_ranking")
    wanted = settings.retrain == "monthly" or (settings.retrain == "on_evidence" and worse.exists())
    standing = read_standing()
    if (
        not wanted
        or not read_champion()
        or Dataset.objects.filter(as_of__gt=day - MONTH).exists()
        or (standing and not standing.has_had_its_turn(day))
        or find_bar_to_retraining()
    ):
        return None
    return retrain(day, progress)
