from accounts.models.team import Role
from tests.access import Row

ROWS = [
    *(Row(name, Role.LEAD) for name in ("uplift", "budget", "coupons", "drivers")),
    *(Row(name, Role.LEAD, "post") for name in ("start_uplift", "start_drivers")),
]
