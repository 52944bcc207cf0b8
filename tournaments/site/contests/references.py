"""The staff's own bots as a gauntlet's references: hiding them, revealing them, and practice runs."""

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from bots.errors import UserError
from bots.site.models import Bot, Version
from bots.site.versions import versions_by_id
from tournaments.formats.base import Format
from tournaments.site.contests import setup
from tournaments.site.contests.controls import lock
from tournaments.site.games.audiences import audience_of
from tournaments.site.games.records import has_played_in_public
from tournaments.site.ladder.membership import leave_ladder_queue
from tournaments.site.models import Match, Tournament


def hidden_among(tournament: Tournament) -> set[int]:
    """Returns the ids of the tournament's references that students may not see."""
    return set(
        Version.objects.filter(pk__in=tournament.format.against, bot__is_hidden=True).values_list(
            "pk", flat=True
        )
    )


def with_references_among(versions: QuerySet[Version]) -> list[Tournament]:
    ids = set(versions.values_list("pk", flat=True))
    settings = Tournament.objects.filter(settings__has_key="against").values_list("pk", "settings__against")
    wanted = [pk for pk, against in settings if not ids.isdisjoint(against)]
    return list(Tournament.objects.filter(pk__in=wanted).order_by("pk"))


def reference_names(tournament: Tournament, with_hidden: bool) -> dict[int, str]:
    """Returns the references' names by version id. Hidden names are masked unless `with_hidden` is set."""
    names = {pk: str(version) for pk, version in versions_by_id(tournament.format.against).items()}
    hidden = set() if with_hidden else hidden_among(tournament)
    masked = [pk for pk in tournament.format.against if pk in hidden]
    return names | {
        pk: f"hidden bot {number}" if len(masked) > 1 else "a hidden bot"
        for number, pk in enumerate(masked, 1)
    }


@transaction.atomic
def hide(bot: Bot) -> None:
    """A bot can be hidden only if no one can have seen it play, since public games are never taken back."""
    bot.lock()
    if bot.is_hidden:
        return
    leave_ladder_queue(bot)
    is_known = bot.entries.exclude(
        tournament__purpose=Tournament.Purpose.PRACTICE
    ).exists() or has_played_in_public(bot)
    if bot.is_house or bot.is_published or is_known:
        raise UserError(
            f"{bot} is published or has played in public, so it cannot be hidden now. "
            "Upload it as hidden under a new name.",
            "name",
        )
    bot.is_hidden, bot.has_ladder_place = True, False
    bot.save()
    _settle_audiences(bot)


@transaction.atomic
def reveal(bot: Bot, by: User) -> None:
    """The bot's page and games open. Its source stays private, and it stays off the ladder."""
    if not Bot.objects.filter(pk=bot.pk, is_hidden=True).update(is_hidden=False):
        return
    bot.is_hidden = False
    for tournament in _settle_audiences(bot):
        if tournament.is_contest:
            tournament.log(by, "Revealed a hidden reference bot.")


def _settle_audiences(reference: Bot) -> list[Tournament]:
    """Opens or closes the games of a bot that was just hidden or revealed, and returns their tournaments."""
    tournaments = with_references_among(reference.versions.all())
    for tournament in tournaments:
        lock(tournament, "changed")
        audience = audience_of(Match.Kind.TOURNAMENT, tournament, reference.is_hidden)
        if audience == Match.Audience.EVERYONE:  # These games were never put in the bots' records.
            audience = Match.Audience.TOURNAMENT
        tournament.matches.seating(reference.versions.all()).update(audience=audience)
    return tournaments


def practice_format(tournament: Tournament) -> Format | None:
    """There is no practice run unless the tournament has milestones that students may see."""
    return tournament.format.practice(hidden_among(tournament)) if tournament.is_assignment else None


@transaction.atomic
def practise(person: User, tournament: Tournament, version: Version) -> Tournament:
    """Starts a practice run on deals of its own."""
    if (format := practice_format(tournament)) is None:
        raise UserError("There is no practice run here, because no milestone is open for practice.")
    settings = setup.Settings(
        format=format,
        entrants=[version],
        clock=tournament.clock,
        time_zone=tournament.time_zone,
    )
    return setup.create(person, settings, parent=tournament)
