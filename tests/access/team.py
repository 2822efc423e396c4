from accounts.models.team import Role, User
from accounts.services.team import make_setup_link
from tests.access import ANYONE, Row


def make_setup_key(world):
    User.objects.filter(role=Role.ADMIN).update(role=Role.LEAD)
    return [make_setup_link().split("/")[-2]]


ROWS = [
    Row("home", Role.CALLER),
    Row("account_login", ANYONE),
    Row("account_logout", Role.CALLER),
    Row("account_inactive", ANYONE),
    Row("account_change_password", Role.CALLER),
    Row("account_set_password", Role.CALLER),
    Row("account_reset_password", ANYONE),
    Row("account_reset_password_done", ANYONE),
    Row("account_reset_password_from_key", ANYONE, args=lambda world: ["1", "key"]),
    Row("first_admin", ANYONE, args=make_setup_key),
]
