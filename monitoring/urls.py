from django.urls import path

from monitoring.views import alerts, health

urlpatterns = [
    path("health/", health.show_health, name="data_health"),
    path("health/incidents/<int:incident_id>/dismiss/", health.dismiss, name="dismiss_incident"),
    path("alerts/", alerts.show_alerts, name="alerts"),
    path("alerts/<int:alert_id>/acknowledge/", alerts.acknowledge, name="acknowledge_alert"),
    path("alerts/<int:alert_id>/resolve/", alerts.resolve, name="resolve_alert"),
]
