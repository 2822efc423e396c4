from accounts.views.access import Link

LINKS = [
    Link("Retention", "retention", "chart-line", "Monitor", order=38),
    Link("Data health", "data_health", "heart-pulse", "Monitor", order=20),
    Link("Alerts", "alerts", "bell", "Monitor", order=60),
    Link("Overview", "overview", "gauge", "Monitor", order=10),
    Link("Impact", "impact", "scale", "Monitor", order=30),
    Link("Models", "models", "boxes", "Monitor", order=40),
    Link("Capacity", "capacity", "sliders-horizontal", "Monitor", order=50),
    Link("Uplift", "uplift", "target", "Monitor", order=35),
    Link("Drivers", "drivers", "layers", "Monitor", order=45),
]
