import secrets

from django.db import transaction
from django.utils import timezone

from accounts.models.team import Token, User
from accounts.selectors.tokens import hash_key
from accounts.services.audit import record_event


@transaction.atomic
def create_token(name: str, scope: str, user: User) -> str:
    """Returns the key, which cannot be read again."""
    key = f"cs_{secrets.token_urlsafe(32)}"
    token = Token.objects.create(
        name=name, scope=scope, sha256=hash_key(key), ending=key[-4:], created_by=user
    )
    record_event(user, "Created a token", f"{name}: {token.get_scope_display()}")
    return key


@transaction.atomic
def revoke_token(token: Token, user: User) -> None:
    if Token.objects.filter(pk=token.pk, revoked_at=None).update(revoked_at=timezone.now()):
        record_event(user, "Revoked a token", token.name)
