"""Keeping the readings up to date between Mondays."""

from datetime import date

from accounts.selectors.settings import read_settings
from accounts.selectors.store import read_store
from monitoring.services import gate
from monitoring.services.delivery import deliver_alerts
from scoring.models.runs import Run
from scoring.selectors.panel import read_panel
from scoring.services.crm import sync_calls


def update_monitors(as_of: date | None = None) -> date:
    """Check again the data behind the latest list, and the lists before it. Returns its week."""
    sync_calls()
    store = read_store()
    with read_panel(store, read_settings(), as_of) as panel:
        made = Run.objects.filter(week__lte=panel.as_of).exclude(status=Run.Status.FAILED).last()
        week = made.week if made else panel.find_latest_week()
        gate.record_data(week, gate.check_data(panel, week, panel.read_rows_to_score(week)))
    deliver_alerts()
    return week
