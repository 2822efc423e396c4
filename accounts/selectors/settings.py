from datetime import date
from zoneinfo import ZoneInfo

from django.utils import timezone

from accounts.core.settings import Settings
from accounts.models.settings import SettingsVersion


def read_settings() -> Settings:
    newest = SettingsVersion.objects.last()
    return Settings(**newest.values) if newest else Settings()


def read_today(settings: Settings) -> date:
    """Today's date in the business's time zone."""
    return timezone.localdate(timezone=ZoneInfo(settings.timezone))
