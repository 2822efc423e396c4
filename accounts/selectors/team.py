from django.db.models import QuerySet

from accounts.models.team import Role, User


def read_team() -> QuerySet[User]:
    """Everyone who can sign in, by name."""
    return User.objects.filter(is_active=True).order_by("first_name", "last_name", "username")


def has_admin() -> bool:
    return read_team().filter(role=Role.ADMIN).exists()


def fold_name(name: str) -> str:
    return " ".join(name.casefold().split())


def index_names(people: list[User]) -> dict[str, User]:
    """People by each folded spelling that a CRM may use. One that fits two people fits neither."""
    found: dict[str, set[User]] = {}
    for person in people:
        names = [person.username, person.email, person.get_full_name()]
        for name in [*names, *person.owner_names.splitlines()]:
            found.setdefault(fold_name(name), set()).add(person)
    return {name: fits.pop() for name, fits in found.items() if name and len(fits) == 1}
