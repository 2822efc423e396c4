from accounts.views.access import Link

LINKS: list[Link] = []
