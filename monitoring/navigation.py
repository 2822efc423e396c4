from accounts.views.access import Link

LINKS = [
    Link("Data health", "data_health", "heart-pulse", "Monitor", order=20),
    Link("Alerts", "alerts", "bell", "Monitor", order=60),
]
