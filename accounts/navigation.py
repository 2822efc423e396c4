from accounts.views.access import Link

LINKS = [
    Link("Settings", "settings", "settings", "Manage", order=90),
]
