"""Entries where there are teams. A person's own entries and their team's count against one limit."""

from collections import Counter

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from bots.errors import UserError
from bots.site.models import Author, Membership
from bots.site.names import clean_line
from bots.words import counted
from tournaments.site.models import Entrant, Tournament


def _open_entries() -> QuerySet[Entrant]:
    """Returns the entries for which a further upload may still count."""
    waiting = (Tournament.Status.OPEN, Tournament.Status.SCHEDULED)
    return Entrant.objects.filter(tournament__status__in=waiting, is_disqualified=False)


def author_for_upload(person: User, name: str) -> Author:
    """Returns the person's team, unless the upload is for an entry of their own that is yet to play."""
    author, name = Author.objects.of(person), clean_line(name, "bot's name", 60).casefold()
    if not author.is_team:
        return author
    entries = _open_entries().filter(bot__author__in=Author.objects.including(person), version=None)
    entered = {
        entry.bot.author
        for entry in entries.select_related("bot__author")
        if entry.bot.name.casefold() == name
    }
    if entered:
        return author if author in entered else entered.pop()
    # Work under an extension of one's own is not shared with a team, unless it is sent to the team's bot.
    extensions = Tournament.objects.filter(author__user=person, status=Tournament.Status.OPEN)
    is_teams = name in {known.casefold() for known in author.bots.values_list("name", flat=True)}
    return Author.objects.personal(person) if extensions.exists() and not is_teams else author


def require_room(tournament: Tournament, author: Author) -> None:
    """Raises `UserError` if one more entry would break the limit that a team shares with its members."""
    room = tournament.entries_per_author - tournament.entrants.filter(bot__author=author).count()
    if author.is_team:
        others = Q(bot__author__user__in=author.memberships.current().values("user"))
    else:
        others = Q(bot__author__in=Membership.objects.current().filter(user=author.user_id).values("team"))
    for name, entered in Counter(
        tournament.entrants.filter(others).values_list("bot__author__name", flat=True)
    ).items():
        if entered >= room:
            raise UserError(
                f"Each author can enter only {counted(tournament.entries_per_author, 'bot')}, and a team "
                f"shares that limit with its members. {name} has entered already, so {name} or an organiser "
                "must withdraw that bot first."
            )


def require_room_to_join(person: User, team: Author) -> None:
    own = _open_entries().filter(bot__author__user=person, tournament__status=Tournament.Status.OPEN)
    for tournament in Tournament.objects.filter(pk__in=own.values("tournament")):
        entries, limit = tournament.entrants, tournament.entries_per_author
        theirs = entries.filter(bot__author=team).count()
        if theirs and theirs + entries.filter(bot__author__user=person).count() > limit:
            raise UserError(
                f"You and {team} have both entered {tournament.name}, "
                f"and together you could enter only {counted(limit, 'bot')}. "
                "Withdraw your own bot there, or have the team withdraw its bot, and then join."
            )


def require_none_open(team: Author) -> None:
    """Keeps a team's last member from leaving an open entry, and entering again with each new team."""
    if entry := _open_entries().filter(bot__author=team, tournament__status=Tournament.Status.OPEN).first():
        raise UserError(
            f"You are the last member of {team}. If you left, the team's entry in {entry.tournament.name} "
            "would count for no one. Withdraw the entry first, or leave after the deadline."
        )
