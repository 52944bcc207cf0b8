"""The staff's own bots as a gauntlet's references: hiding them, revealing them, and practice runs."""

from datetime import datetime

from django.contrib.auth.models import User
from django.db import transaction

from bots.errors import UserError
from bots.site.models import Bot, Version
from bots.site.versions import versions_by_id
from tournaments.formats.gauntlet import Gauntlet
from tournaments.site.ladder.places import leave_ladder_queue
from tournaments.site.models import Side, Tournament
from tournaments.site.organising import entries, setup


def hidden_among(tournament: Tournament) -> list[Version]:
    found = Version.objects.filter(pk__in=tournament.against, bot__is_hidden=True)
    return list(found.select_related("bot__author").defer("log", "detail"))


def reference_names(tournament: Tournament, with_hidden: bool) -> dict[int, str]:
    """By version."""
    names = {pk: str(version) for pk, version in versions_by_id(tournament.against).items()}
    hidden = set() if with_hidden else {version.pk for version in hidden_among(tournament)}
    masked = [pk for pk in tournament.against if pk in hidden]
    return names | {
        pk: f"hidden bot {number}" if len(masked) > 1 else "a hidden bot"
        for number, pk in enumerate(masked, 1)
    }


@transaction.atomic
def hide(bot: Bot) -> None:
    """Only while no one can have seen it play, since public games are never taken back."""
    bot.lock()
    if bot.is_hidden:
        return
    leave_ladder_queue(bot)
    is_known = bot.entries.filter(tournament__parent=None).exists() or Side.objects.filter(bot=bot).exists()
    if bot.is_house or bot.is_published or is_known:
        raise UserError(
            f"{bot} is published or has played in public, so it cannot be hidden now. "
            "Upload it as hidden under a new name."
        )
    bot.is_hidden, bot.has_ladder_place = True, False
    bot.save()


@transaction.atomic
def reveal(bot: Bot, by: User) -> None:
    """Its page and its games open. Its source stays private, and it stays off the ladder."""
    if not Bot.objects.filter(pk=bot.pk, is_hidden=True).update(is_hidden=False):
        return
    bot.is_hidden, own = False, set(bot.versions.values_list("pk", flat=True))
    for tournament in Tournament.objects.filter(kind=Gauntlet.kind, parent=None).defer("summary"):
        if own.intersection(tournament.against):
            tournament.log(by, "Revealed a hidden reference.")


def practice_format(tournament: Tournament) -> Gauntlet | None:
    """None unless it has milestones that students may see."""
    format = tournament.format
    if not (tournament.is_contest and isinstance(format, Gauntlet)):
        return None
    practice = format.practice({version.pk for version in hidden_among(tournament)})
    return practice if practice.milestones else None


@transaction.atomic
def practise(person: User, tournament: Tournament, version: Version, received_at: datetime) -> Tournament:
    """On deals of its own. Organisers may also after the deadline."""
    if (format := practice_format(tournament)) is None:
        raise UserError("This tournament has no milestone that can be tried beforehand.")
    has_time = entries.open_to(tournament, version.bot.author, received_at) or received_at < tournament.cutoff
    if not (has_time or person.is_staff):
        raise UserError("The deadline has passed, so there are no more practice runs.")
    terms = setup.Terms(
        name=f"{tournament.name[:189]} (practice)",
        format=format,
        entrants=[version],
        clock=tournament.clock,
        time_zone=tournament.time_zone,
    )
    return setup.create(person, terms, parent=tournament)
