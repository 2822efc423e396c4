from django.urls import path

from monitoring.views import (
    alerts,
    budget,
    capacity,
    drivers,
    health,
    impact,
    models,
    overview,
    uplift,
)
from monitoring.views.retention import show_retention

urlpatterns = [
    path("retention/", show_retention, name="retention"),
    path("health/", health.show_health, name="data_health"),
    path("health/incidents/<int:incident_id>/dismiss/", health.dismiss, name="dismiss_incident"),
    path("alerts/", alerts.show_alerts, name="alerts"),
    path("alerts/<int:alert_id>/acknowledge/", alerts.acknowledge, name="acknowledge_alert"),
    path("alerts/<int:alert_id>/resolve/", alerts.resolve, name="resolve_alert"),
    path("overview/", overview.show_overview, name="overview"),
    path("impact/", impact.show_impact, name="impact"),
    path("capacity/", capacity.show_capacity, name="capacity"),
    path("models/", models.show_models, name="models"),
    path("models/decide/", models.decide_model, name="decide_model"),
    path("models/train/", models.train_challenger, name="train_challenger"),
    path("models/<slug:version>/", models.show_models, name="model"),
    path("uplift/", uplift.show_uplift, name="uplift"),
    path("uplift/study/", uplift.start_uplift, name="start_uplift"),
    path("uplift/budget/", budget.show_budget, name="budget"),
    path("uplift/coupons.csv", budget.export_coupons, name="coupons"),
    path("drivers/", drivers.show_drivers, name="drivers"),
    path("drivers/study/", drivers.start_drivers, name="start_drivers"),
]
