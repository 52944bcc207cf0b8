"""Erases a person: their account, their details, and what they wrote that no teammate shares."""

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Max, Q

from arena.accounts import people
from arena.accounts.models import Policy
from arena.course import teams
from arena.services.erasing_versions import erase_versions
from arena.services.mentions import Mention, mentions_of, names_of
from arena.services.moderation import end_access
from bots.errors import UserError
from bots.site.models import Author, RemovedName, Version
from tournaments.site.contests import controls, renaming
from tournaments.site.models import Match, Seat, Tournament
from tournaments.site.models.match import has_seat


@transaction.atomic
def erase_person(user: User) -> list[Mention]:
    """Erases the person. Their games stay, under names that only tell one bot from another.

    Returns the staff's texts that still hold one of the person's names.
    """
    Policy.locked()
    if not User.objects.filter(pk=user.pk).exists():
        raise UserError("This account is erased already.")
    people.require_another_organiser(user)
    own = Author.objects.personal(user)
    names = names_of(own)
    joined = list(Author.objects.filter(pk__in=user.memberships.values("team")))
    authors = [own, *joined]
    Author.objects.filter(pk__in=[author.pk for author in authors]).lock()
    erase_versions([pk for author in authors for pk in _unshared(author, user)])
    for author in authors:
        if not author.memberships.exclude(user=user).exists():
            _erase_name(author)
    _hand_over_tests(user, joined)
    teams.move({user.pk: None}, keeps_extensions=False)
    Tournament.objects.filter(organiser=user).update(organiser=None)
    Author.objects.filter(pk=own.pk).update(user=None)
    end_access(user)
    User.objects.filter(pk=user.pk).delete()
    return mentions_of(names)


def _unshared(author: Author, user: User) -> list[int]:
    """Returns the versions to erase: none while a teammate remains, and never a former member's work."""
    others = author.memberships.exclude(user=user)
    if others.filter(left_at=None).exists():
        return []
    versions = Version.objects.filter(bot__author=author, is_erased=False)
    if last_left := others.aggregate(last=Max("left_at"))["last"]:
        versions = versions.filter(Q(sent_by=user) | Q(created_at__gt=last_left))
    return list(versions.values_list("pk", flat=True))


def _erase_name(author: Author) -> None:
    # No account or team can have a colon in its name.
    renaming.set_author_name(author, f"erased:{author.pk}")
    Author.objects.filter(pk=author.pk).update(listed_as="")
    RemovedName.objects.filter(author=author).update(author=None, bot=None)
    for unfinished in Tournament.objects.filter(author=author, finished_at=None):
        controls.cancel(unfinished)


def _hand_over_tests(user: User, joined: list[Author]) -> None:
    """Gives the person's tests of a team's bots to a teammate, and deletes their other, private tests."""
    tests = Match.objects.filter(owner=user)
    for team in joined:
        if heir := team.memberships.current().exclude(user=user).first():
            tests.filter(has_seat(version__bot__author=team, role=Seat.Role.ENTRANT)).update(
                owner=heir.user_id
            )
    tests.delete()
