from accounts.views.access import Link

LINKS = [
    Link("My calls", "calls", "phone", order=10),
    Link("Watchlist", "watchlist", "eye", order=15),
    Link("Accounts", "accounts", "building-2", order=20),
    Link("Team", "team", "users", order=30),
]
