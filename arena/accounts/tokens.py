"""A token lets a program use the API in a person's name."""

import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.utils import timezone

from arena.accounts.links import digest_of
from arena.accounts.models import ApiToken
from bots.errors import UserError
from bots.site.names import clean_line

_MOST_TOKENS = 50


def make_token(user: User, label: str) -> tuple[ApiToken, str]:
    """Returns the stored row, and the token itself, which cannot be shown again."""
    if user.tokens.count() >= _MOST_TOKENS:
        raise UserError(
            f"An account has at most {_MOST_TOKENS} tokens. Revoke a token on the account page first."
        )
    secret = f"arena_{secrets.token_urlsafe(32)}"
    return ApiToken.objects.create(
        user=user, label=clean_line(label, "token's label", 60), digest=digest_of(secret)
    ), secret


def user_of_token(secret: str) -> User | None:
    token = (
        ApiToken.objects.select_related("user").filter(digest=digest_of(secret), user__is_active=True).first()
    )
    if token is None:
        return None
    if token.used_at is None or timezone.now() - token.used_at > timedelta(hours=1):
        ApiToken.objects.filter(pk=token.pk).update(used_at=timezone.now())
    return token.user
