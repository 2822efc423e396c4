from accounts.views.access import Link

LINKS = [
    Link("My calls", "calls", "phone", order=10),
]
