"""Decides who gets in with a password or with a link."""

from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User

from arena.accounts import links, people
from arena.accounts.models import Link
from arena.accounts.throttle import Rate
from arena.course import addresses
from bots.errors import UserError
from bots.site import removed_names
from bots.site.names import looks_like


def guesses_at(user: User, client: str) -> str:
    """Guesses are counted under this key. It holds the password's hash, so a new password lifts the lock."""
    return f"{user.pk} {user.password} {client}"


def listed_as(typed: str) -> list[User]:
    """Returns who has this address or student number. Without mail and sign-on, only names count."""
    if not (settings.ARENA_MAIL_SERVER or settings.ARENA_PROVIDER):
        return []
    holder, numbered = (
        addresses.holder(looks_like(typed)),
        addresses.students_with("student_id", looks_like(typed)),
    )
    return [*([holder] if holder else []), *(student.user for student in numbered)]


def owner_of_password(typed: str, password: str, client: str) -> User:
    """`typed` is an account's name, an e-mail address or a student number. `client` is where it came from."""
    Rate.LOG_IN_BY_ADDRESS.spend(client)
    named, folded = people.find_user(typed), looks_like(typed)
    renamed = None if named else removed_names.author_once_called(typed)
    named = renamed.user if renamed else named
    # Every reading is tried, or a stranger could lock a student out by taking their number as a name.
    accounts = [user for user in dict.fromkeys([named, *listed_as(typed)]) if user]
    # An address and a number have counts of their own. A shared lock would tell whose public name is whose.
    counts = [f"{folded} {[user.password for user in accounts]} {client}"]
    # Another spelling of a name earns no more guesses.
    counts += [guesses_at(named, client)] if named else []
    for count in counts:
        Rate.LOG_IN_BY_NAME.spend(count)
    user = _with_password(accounts, password)
    if not user.is_active:
        raise UserError(people.SUSPENDED)
    if not people.may_use_password(user):
        raise UserError(people.PASSWORDS_ARE_OFF)
    if renamed and user == named:
        raise UserError(
            f"An organiser has changed your name to {user.username}. Log in with that name.", "name"
        )
    Rate.LOG_IN_BY_ADDRESS.refund(client)
    for count in counts:
        Rate.LOG_IN_BY_NAME.refund(count)
    return user


def _with_password(accounts: list[User], password: str) -> User:
    # Django takes as long over an account with no password, so the time does not tell who is known.
    for user in accounts or [User(password=make_password(None))]:
        if user.check_password(password):
            return user
    raise UserError("That name and password do not match.")


def require_own_password(user: User, password: str, client: str) -> None:
    """Whoever finds a browser left open must not get to guess without limit."""
    Rate.LOG_IN_BY_NAME.spend(guesses_at(user, client))
    if not user.check_password(password):
        raise UserError("That is not your password, so nothing was changed.", "password")
    Rate.LOG_IN_BY_NAME.refund(guesses_at(user, client))


def find_link(secret: str) -> Link:
    """Finds a link that sets a password or makes an account. A correction of an address ends its links."""
    link = links.find_link(secret)
    is_misdirected = link.user and link.mailed_to not in ("", addresses.address_of(link.user))
    if link.kind == Link.Kind.ADDRESS or is_misdirected:
        raise UserError(links.DEAD_LINK)
    return link
