from collections import abc

import pandas as pd

from accounts.core.errors import Refused
from accounts.core.reading.mapping import Mapping
from accounts.core.reading.recognise import propose_mappings
from accounts.core.reading.sources import open_frame
from accounts.models.account import Account
from accounts.models.team import User
from accounts.services.imports import import_sources


def settle_keys(choices: abc.Mapping[str, str], user: User | None = None) -> None:
    """Give each key its account, or "" to keep it apart from all, overriding any automatic match.

    The choices are an import of aliases, so they show in the history and can be undone.
    """
    for account_id in filter(None, choices.values()):
        if not Account.objects.filter(id=account_id).exists():
            raise Refused(f"There is no account with the id {account_id}. Nothing was changed.")
    if choices:
        rows = [(key, account_id or key) for key, account_id in choices.items()]
        source = open_frame(
            "Keys settled by hand", pd.DataFrame(rows, columns=["alias", "account_id"])
        )
        import_sources(
            propose_mappings([source], Mapping(table="aliases")), user=user, remember=False
        )
