from dataclasses import dataclass
from datetime import date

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


@dataclass(frozen=True)
class Rota:
    """Who works whose calls on one day."""

    people: list[User]
    day: date

    def find_worker(self, person: User) -> User | None:
        """The person, their cover while they are away, or None for the pool."""
        present = {one.pk: one for one in self.people if not one.is_away(self.day)}
        return present.get(person.pk) or present.get(person.cover_id or 0)

    def list_desk(self, person: User) -> list[int]:
        """The ids of those whose calls `person` sees as their own."""
        away = [one for one in self.people if one.cover_id == person.pk]
        return [person.pk, *(one.pk for one in away if self.find_worker(one) == person)]

    def list_staffed(self) -> list[int]:
        """The ids of those whose calls somebody is working. All other calls are the pool's."""
        away = [one for one in self.people if one.is_away(self.day)]
        uncovered = {one.pk for one in away if not self.find_worker(one)}
        return [one.pk for one in self.people if one.pk not in uncovered]


def read_rota(day: date) -> Rota:
    return Rota(list(read_team()), day)
