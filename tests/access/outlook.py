from accounts.models.team import Role
from tests.access import Row

ROWS = [Row("watchlist", Role.CALLER), Row("retention", Role.LEAD)]
