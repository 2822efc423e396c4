from accounts.models.team import Role
from monitoring.core.result import Finding
from monitoring.models.incidents import Incident
from monitoring.services.alerts import raise_alert
from tests.access import Row


def add_alert(world):
    return [raise_alert(Finding("feature_drift", "It moved.", "Look."), world.run.week).pk]


def add_incident(world):
    return [Incident.objects.create(table="usage", starts=world.run.week, until=world.run.week).pk]


def name_run(world):
    return [world.run.pk]


ROWS = [
    Row("data_health", Role.LEAD),
    Row("dismiss_incident", Role.LEAD, "post", add_incident),
    Row("alerts", Role.LEAD),
    Row("acknowledge_alert", Role.LEAD, "post", add_alert),
    Row("resolve_alert", Role.LEAD, "post", add_alert),
    Row("retry_run", Role.LEAD, "post", name_run),
    Row("release_anyway", Role.LEAD, "post", name_run),
    Row("discard_list", Role.LEAD, "post", name_run),
]
