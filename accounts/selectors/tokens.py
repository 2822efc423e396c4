import hashlib

from accounts.models.team import Token
from accounts.selectors.lookup import Lookup

_SCOPES = Lookup(lambda key: Token.objects.filter(sha256=key, revoked_at=None).values_list("scope"))


def hash_key(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()


def find_scope(key: str) -> str | None:
    """What a key may read, or None if it is unknown or revoked."""
    found = _SCOPES.find(hash_key(key))
    return found[0] if found else None
