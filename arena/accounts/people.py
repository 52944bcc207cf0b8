"""These functions make accounts, set passwords, and decide who may join."""

import unicodedata

from django.conf import settings
from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q

from arena.accounts.links import DEAD_LINK, use_up
from arena.accounts.models import ApiToken, Assistant, Link, Policy
from bots.errors import UserError
from bots.site import removed_names
from bots.site.models import Author, CodePolicy
from bots.site.names import looks_like

LONGEST_NAME = 40
LARGEST_TEAM = 50
_LONGEST_STORED_NAME = 150

PASSWORDS_ARE_OFF = "Only organisers use passwords on this site. Log in with your campus account."
SUSPENDED = "An organiser has suspended this account."


def find_user(name: str) -> User | None:
    """Letter case does not matter. Where a site has both Sam and sam, each finds their own account."""
    wanted = unicodedata.normalize("NFKC", name).strip()
    if len(wanted) > _LONGEST_STORED_NAME or not wanted.isprintable():
        return None
    if exact := User.objects.filter(username=wanted).first():
        return exact
    # Databases disagree about the case of letters outside ASCII, so names with those are compared here.
    folded = wanted.casefold()
    alike = User.objects.filter(Q(username__iexact=folded) | Q(username__regex="[^ -~]")).order_by("pk")
    return next((user for user in alike if user.username.casefold() == folded), None)


def browser_key(user: User) -> str:
    """A browser files the person's drafts under this key. Next year's site gives the id to someone else."""
    return f"{user.pk}-{int(user.date_joined.timestamp())}"


def create_user(name: str, password: str | None = None, is_organiser: bool = False) -> User:
    """With no password, the account waits for a password link."""
    user = _new_user(name, password, is_organiser)
    _save_new(user)
    return user


def _new_user(name: str, password: str | None, is_organiser: bool) -> User:
    """Hashing is slow, so it happens here, outside any transaction."""
    user = User(username=clean_user_name(name), is_staff=is_organiser)
    require_free(user.username)
    removed_names.require_open_to_authors(user.username)
    _set_password(user, password)
    return user


def clean_user_name(name: str) -> str:
    name = unicodedata.normalize("NFKC", name).strip()
    if not 0 < len(name) <= LONGEST_NAME or not all(char.isalnum() or char in "._-@+" for char in name):
        raise UserError(
            f"A user name has 1 to {LONGEST_NAME} letters, digits or . _ - @ +, and no spaces.",
            "name",
        )
    return name


def require_free(name: str, but: User | None = None) -> None:
    teams = map(looks_like, Author.objects.teams().values_list("name", flat=True))
    if name.casefold() == "house" or find_user(name) not in (None, but) or looks_like(name) in teams:
        raise UserError(f"The name {name} is taken. Choose another.", "name")


@transaction.atomic
def _save_new(user: User) -> None:
    """Accounts are saved one at a time, since no index knows which names are alike."""
    Policy.locked()
    require_free(user.username)
    user.save()


def _set_password(user: User, password: str | None) -> None:
    try:
        if password is not None:
            validate_password(password, user)
    except ValidationError as error:
        raise UserError(" ".join(error.messages), "password") from None
    user.set_password(password)


def may_use_password(user: User) -> bool:
    return user.is_staff or Policy.current().allows_passwords


def logs_in_with_password(user: User) -> bool:
    return user.has_usable_password() and may_use_password(user)


def sign_up(name: str, password: str | None, link: Link | None = None) -> User:
    """Makes an account as the site's policy allows: openly, by an invitation, or by the founder's link.

    Someone who has signed on has no password.
    """
    if link and link.kind == Link.Kind.FOUNDER:
        user = _new_user(name, password, is_organiser=True)
        with transaction.atomic():
            use_up(link)
            _save_new(user)
        return user
    require_welcome(link)
    if password is not None and not Policy.current().allows_passwords:
        raise UserError(PASSWORDS_ARE_OFF)
    return create_user(name, password)


def require_welcome(link: Link | None) -> None:
    """Refuses a newcomer whom the policy keeps out. They may have come by this link."""
    mode = Policy.current().sign_up
    if mode == Policy.SignUp.CLOSED:
        raise UserError("Sign-up is closed. Ask an organiser for an account.")
    if mode == Policy.SignUp.INVITATION and not (link and link.kind == Link.Kind.INVITATION):
        raise UserError("Sign-up is by invitation. Ask an organiser for the link.")


@transaction.atomic
def _store_password(user: User, spared_token: int | None = None) -> int:
    """Whoever knew the old password loses every way in. Django ends the sessions that began with it."""
    user.save(update_fields=["password"])
    Link.objects.filter(user=user).delete()
    _, deleted = user.tokens.exclude(pk=spared_token or 0).delete()
    return deleted.get(ApiToken._meta.label, 0)


def change_password(user: User, password: str) -> int:
    """Ends the person's links, sessions and API tokens, and returns the number of those tokens."""
    if not may_use_password(user):
        raise UserError(PASSWORDS_ARE_OFF)
    _set_password(user, password)
    return _store_password(user)


def set_password(link: Link, password: str) -> tuple[User, int]:
    """Does the same as `change_password`, for the person whose link this is."""
    if link.kind != Link.Kind.PASSWORD or link.user is None:
        raise UserError(DEAD_LINK)
    _set_password(link.user, password)
    with transaction.atomic():
        use_up(link)
        return link.user, _store_password(link.user, link.token_id)


def require_another_organiser(user: User) -> None:
    """Call this in a transaction, before the person stops being able to act as an organiser."""
    organisers = User.objects.select_for_update(no_key=True).filter(is_staff=True, is_active=True)
    if set(organisers.values_list("pk", flat=True)) == {user.pk}:
        raise UserError("The site needs an organiser. Appoint another one first.")


@transaction.atomic
def set_organiser(user: User, is_organiser: bool) -> None:
    if not is_organiser:
        require_another_organiser(user)
    user.is_staff = is_organiser
    user.save(update_fields=["is_staff"])
    if is_organiser:
        set_assistant(user, False)


def set_assistant(user: User, is_assistant: bool) -> None:
    if is_assistant and user.is_staff:
        raise UserError(
            f"{user.username} is an organiser, and so can do all that an assistant can. "
            "Take away their organiser role first."
        )
    if is_assistant:
        Assistant.objects.get_or_create(user=user)
    else:
        Assistant.objects.filter(user=user).delete()
    user.refresh_from_db()


@transaction.atomic
def set_policy(
    sign_up: str | None = None,
    private: bool | None = None,
    native_code: bool | None = None,
    publishing: bool | None = None,
    team_size: int | None = None,
    passwords: bool | None = None,
) -> None:
    """None leaves a setting as it is."""
    if team_size and not 2 <= team_size <= LARGEST_TEAM:
        raise UserError(
            f"Give a team size from 2 to {LARGEST_TEAM}, or 0 to stop people from forming teams.", "team_size"
        )
    policy = Policy.locked()
    policy.team_size = policy.team_size if team_size is None else team_size
    policy.sign_up = sign_up or policy.sign_up
    policy.is_private = policy.is_private if private is None else private
    if passwords is False and policy.allows_passwords:
        if not settings.ARENA_PROVIDER:
            raise UserError("This site has no campus sign-on, so people need their passwords.", "passwords")
        Link.objects.filter(kind=Link.Kind.PASSWORD, user__is_staff=False).delete()
    policy.wants_passwords = policy.wants_passwords if passwords is None else passwords
    policy.save()
    if native_code is not None:
        CodePolicy.decide(native_code)
    if publishing is not None:
        CodePolicy.allow_publishing(publishing)
