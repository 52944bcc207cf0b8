"""Deletes a bot that never played."""

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from arena.course.submissions import works_under
from bots.errors import UserError
from bots.site.models import Bot, StoredBundle, Version
from tournaments.site.contests.references import with_references_among
from tournaments.site.contests.renaming import keep_name_in_reasons
from tournaments.site.games.human_games import human_games_with
from tournaments.site.games.records import has_played_in_public
from tournaments.site.ladder.membership import leave_ladder_queue
from tournaments.site.models import Match, Seat, SiteGame, Tournament
from tournaments.site.models.match import has_seat

_RETIRE = "so it cannot be deleted. Retire it instead."


def matches_with(versions: QuerySet[Version]) -> QuerySet[Match]:
    return Match.objects.filter(pk__in=Seat.objects.filter(version__in=versions).values("match"))


@transaction.atomic
def delete_bot(bot: Bot) -> None:
    """Deletes the bot. Its author's own tests and games against it do not count as play, and go too."""
    bot.lock()
    bot.require_changeable()
    versions = bot.versions.all()
    leave_ladder_queue(bot)
    if has_played_in_public(bot):
        raise UserError(f"{bot} has played public games, {_RETIRE}")
    bot.entries.filter(tournament__status=Tournament.Status.CANCELLED, tournament__started_at=None).delete()
    if entry := bot.entries.first():
        advice = "so withdraw it first." if entry.tournament.takes_entries else _RETIRE
        raise UserError(f"{bot} is entered in {entry.tournament}, {advice}")
    closed = Tournament.objects.contests().filter(
        game=bot.game, deadline__lte=timezone.now(), finished_at=None
    )
    for contest in closed.filter(started_at=None):
        if any(pick.bot == bot.pk for work in works_under(contest, bot.author) for pick in work.unextended):
            raise UserError(f"{bot} is submitted to {contest}, {_RETIRE}")
    if referring := with_references_among(versions):
        raise UserError(f"{bot} is a reference bot in {referring[0]}, {_RETIRE}")
    matches, human_games = matches_with(versions), human_games_with(versions)
    people = [bot.author.user_id or 0, *bot.author.memberships.values_list("user", flat=True)]
    own_tests = Q(kind=Match.Kind.TEST) & (
        Q(has_seat(version__bot=bot, role=Seat.Role.ENTRANT)) | Q(owner__in=people)
    )
    if matches.exclude(own_tests).exists() or human_games.exclude(owner__in=people).exists():
        raise UserError(f"Someone else has played a game with {bot}, {_RETIRE}")
    keep_name_in_reasons(bot)
    matches.delete()
    human_games.delete()
    digests = set(versions.values_list("bundle", flat=True))
    Bot.objects.filter(pk=bot.pk).update(active=None)
    versions.delete()
    Bot.objects.filter(pk=bot.pk).delete()
    StoredBundle.delete_unused(digests)
    SiteGame.objects.filter(game=bot.game).touch()
