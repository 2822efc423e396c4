from accounts.views.access import Link

LINKS = [
    Link("Data", "data", "database", "Manage", order=10),
    Link("Settings", "settings", "settings", "Manage", order=90),
]
