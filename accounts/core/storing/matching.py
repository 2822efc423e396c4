"""Matching other systems' keys to accounts."""

from accounts.core.reading.sources import Connection
from accounts.core.storing.views import Views


def load_matches(db: Connection, views: Views) -> bool:
    if not any(batch.table == "aliases" for batch in views.batches):
        return False
    db.execute(
        "CREATE TABLE account_matches AS SELECT alias AS key, account_id "
        f"FROM ({views.spell_query('aliases')})"
    )
    return True
