from accounts.models.team import Role
from tests.access import Row

ROWS = [
    Row("calls", Role.CALLER),
]
