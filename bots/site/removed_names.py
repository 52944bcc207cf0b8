"""An organiser can take a name away, and its author may then not bring it back."""

import hashlib
from collections.abc import Iterable

from django.db.models import Q, QuerySet

from bots.errors import UserError
from bots.site.models import Author, Bot, Membership, RemovedName
from bots.site.names import looks_like


def digest_of_name(name: str) -> str:
    """The digest is the same for spellings that differ only in case, spaces and punctuation."""
    folded = looks_like(name)
    letters = "".join(filter(str.isalnum, folded))
    return hashlib.sha256((letters or folded).encode(errors="replace")).hexdigest()


def _rows(name: str) -> QuerySet[RemovedName]:
    return RemovedName.objects.filter(digest=digest_of_name(name)).order_by("-pk")


def remember(owner: Author | Bot, old: str, new: str) -> None:
    """An organiser who gives a name back, or only mends its spelling, leaves it free."""
    bot = owner if isinstance(owner, Bot) else None
    author = owner.author if isinstance(owner, Bot) else owner
    RemovedName.objects.create(digest=digest_of_name(old), author=author, bot=bot, was_authors=bot is None)
    _rows(new).filter(author=author, was_authors=bot is None).delete()


def bot_once_called(author: Author, name: str) -> Bot | None:
    found = _rows(name).filter(author=author, bot__isnull=False).first()
    return found.bot if found else None


def author_once_called(name: str) -> Author | None:
    found = _rows(name).filter(was_authors=True, author__isnull=False).first()
    return found.author if found else None


def taken_from_authors(names: Iterable[str]) -> dict[str, int | None]:
    """Returns those names that were taken away, each with its last author's id, or None if they are gone."""
    owners = dict(RemovedName.objects.filter(was_authors=True).order_by("pk").values_list("digest", "author"))
    return {name: owners[digest] for name in names if (digest := digest_of_name(name)) in owners}


def require_open_to_bots(author: Author, name: str) -> None:
    """Joining or leaving a team does not free a name."""
    memberships = Membership.objects.filter(Q(team=author) | Q(user=author.user_id or 0))
    related = Q(author__in=memberships.values("team")) | Q(author__user__in=memberships.values("user"))
    _refuse(_rows(name).filter(Q(author=author) | related))


def require_open_to_authors(name: str) -> None:
    """An author's removed name is closed to everyone, since a new account costs nothing."""
    _refuse(_rows(name).filter(was_authors=True))


def _refuse(rows: QuerySet[RemovedName]) -> None:
    if rows.exists():
        raise UserError(
            "An organiser has removed that name, so it cannot be used again. Choose another.", "name"
        )
