from accounts.models.account import Account
from accounts.selectors.coverage import recall
from accounts.selectors.settings import read_settings, read_today
from accounts.selectors.store import read_store
from scoring.core.readiness import assess_readiness
from scoring.core.readiness.report import Readiness

CACHE_KEY = "readiness"


def read_readiness() -> Readiness:
    """Worked out once a day for each state of the data and settings. Refused with no customers."""
    store, settings = read_store(), read_settings()
    today = read_today(settings)
    state = store.fingerprint, settings, today
    report = recall(CACHE_KEY, state, Readiness, lambda: assess_readiness(store, settings, today))
    accounts = Account.objects.in_bulk([leaver.account_id for leaver in report.recent])
    for leaver in report.recent:
        leaver.name = str(accounts.get(leaver.account_id, leaver.account_id))
    return report
