"""Which version of a bot plays, and whether it has a place on the ladder."""

from datetime import datetime, timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from bots.errors import UserError
from bots.site.events import events_of
from bots.site.models import Activation, Author, Bot, Membership, Version
from bots.site.names import clean_line
from bots.site.versions import require_playable
from bots.words import counted
from tournaments.site import queue
from tournaments.site.games.matches import drop_unplayed
from tournaments.site.models import Job, Match, Participation, Placement, Rating, Seat, SiteGame, SiteLibrary
from tournaments.site.queue.waiting import hold_up

BENCH_WINDOW = 10
BENCH_FAULTS = 5


@transaction.atomic
def activate(version: Version, by: User, received_at: datetime) -> None:
    """Makes this the version that plays. That also brings a bot back from the bench or from retirement."""
    bot = version.bot
    bot.lock()
    require_playable(version, bot.game)
    Activation.objects.create(version=version, sent_by=by, received_at=received_at)
    if bot.active_id != version.pk or bot.benched_because or bot.is_retired:
        make_active(bot, version)


def make_active(bot: Bot, version: Version) -> None:
    """Does nothing if the author has since meant another ready version: checks can finish out of order."""
    events = events_of(Bot.objects.filter(pk=bot.pk), bot.game)
    meant = [event.version for event in events if event.status == Version.Status.READY]
    if meant and meant[-1] != version.pk:
        return
    leave_ladder_queue(bot)
    if bot.active_id is None or bot.is_retired:
        bot.has_ladder_place = _has_free_place(bot)
    bot.active, bot.benched_because, bot.is_retired = version, "", False
    bot.save()
    version.activated_at = timezone.now()
    version.games_before = Rating.objects.filter(version=version).values_list("games", flat=True).first() or 0
    version.save(update_fields=["activated_at", "games_before"])
    Rating.objects.filter(version=version).update(is_provisional=True)
    SiteGame.objects.filter(game=bot.game).touch()


def _why_no_places(author: Author) -> str:
    """A member of a team shares the team's places on the leaderboard, and has no others."""
    members = Membership.objects.current()
    if author.is_team:
        return (
            ""
            if members.filter(team=author).exists()
            else "A team with no members has no places on the leaderboard."
        )
    is_member = author.user_id and members.filter(user=author.user_id).exists()
    return "The author is in a team, so only the team's bots can be on the leaderboard." if is_member else ""


def _has_free_place(bot: Bot) -> bool:
    if bot.is_hidden or _why_no_places(bot.author):
        return False
    taken = bot.author.bots.filter(game=bot.game, has_ladder_place=True).exclude(pk=bot.pk)
    is_organiser = bot.author.user is not None and bot.author.user.is_staff
    return is_organiser or taken.count() < settings.ARENA_LADDER_PLACES


def leave_ladder_queue(bot: Bot) -> None:
    if bot.active_id:
        queued = Match.objects.filter(kind=Match.Kind.LADDER, pk__in=Job.objects.values("match"))
        drop_unplayed(queued.seating([bot.active_id]))


@transaction.atomic
def change_bot(
    bot: Bot,
    *,
    summary: str | None = None,
    is_published: bool | None = None,
    is_retired: bool | None = None,
    has_ladder_place: bool | None = None,
) -> None:
    """None leaves a setting as it is. Retiring frees the bot's ladder place and keeps its record."""
    bot.lock()
    bot.require_changeable()
    if is_retired is False and bot.active and bot.active.is_erased:
        raise UserError(
            "This bot's active version was erased. Activate another version, or upload a new one."
        )
    if bot.is_hidden and (is_published or has_ladder_place):
        raise UserError(f"{bot} is hidden, and this change would show it. An organiser must reveal it first.")
    if summary is not None:
        bot.summary = clean_line(summary, "summary", 200, may_be_empty=True)
    if is_published and not bot.may_be_published:
        raise UserError(
            "An organiser has forbidden publishing source code on this site, so this source stays private."
        )
    if is_published is not None:
        bot.is_published = is_published
    if is_retired is not None and is_retired != bot.is_retired:
        bot.is_retired = is_retired
        bot.has_ladder_place = not is_retired and bot.active is not None and _has_free_place(bot)
    if has_ladder_place and not bot.has_ladder_place:
        if bot.is_retired or bot.active is None:
            raise UserError(
                "A bot can join the leaderboard only if it has passed its check and is not retired."
            )
        if not _has_free_place(bot):
            raise UserError(
                _why_no_places(bot.author)
                or f"All {settings.ARENA_LADDER_PLACES} of your places on this game's leaderboard are taken. "
                "Take another bot off the leaderboard first."
            )
    if has_ladder_place is not None:
        bot.has_ladder_place = has_ladder_place
    if not bot.has_ladder_place:
        leave_ladder_queue(bot)
    bot.save()
    SiteGame.objects.filter(game=bot.game).touch()


def placements_left(bot: Bot) -> int:
    """Counts the author's placements over 24 hours. A team's count includes what its members sent before."""
    members = Membership.objects.current().filter(team=bot.author_id).values("user")
    own = Q(version__bot__author=bot.author_id) | Q(version__sent_by__in=members)
    recent = Placement.objects.filter(own, created_at__gt=timezone.now() - timedelta(days=1))
    return int(settings.ARENA_PLACEMENTS_PER_DAY) - recent.count()


def _is_admitted(version: Version) -> bool:
    is_settled = Rating.objects.filter(version=version, is_provisional=False).exists()
    return is_settled or version.placements.filter(created_at__gte=version.activated_at).exists()


def admit(version: Version) -> bool:
    """Tells whether the ladder may place the version. The first yes uses one of the author's placements."""
    if version.bot.is_house or _is_admitted(version):
        return True
    if placements_left(version.bot) <= 0:
        return False
    Placement.objects.create(version=version)
    return True


def standing_of(bot: Bot) -> str:
    """Tells the author why the bot is not playing on the ladder, or returns an empty string."""
    if bot.active is None or bot.is_retired or bot.is_house or bot.is_hidden:
        return ""
    if bot.benched_because:
        return bot.benched_because
    if gone := [
        name for name in bot.active.libraries.split() if not SiteLibrary.objects.filter(pk=name).exists()
    ]:
        return f"The site no longer offers {' or '.join(gone)}, so this bot's games wait. Ask an organiser."
    if not bot.has_ladder_place:
        limit = f"An author can have {counted(settings.ARENA_LADDER_PLACES, 'bot')} on each leaderboard."
        return f"This bot is not on the leaderboard. {_why_no_places(bot.author) or limit}"
    if _is_admitted(bot.active) or placements_left(bot) > 0:
        plays = Exists(Seat.objects.filter(match=OuterRef("match"), version=bot.active))
        lane = queue.author_lane(bot.author_id)
        reason = hold_up(Job.objects.filter(plays, priority=Job.Priority.PLACEMENT, lane=lane))
        return reason and f"This bot's next rated game is waiting. {reason}"
    return (
        "This bot is waiting for its first rated games, which will start by themselves. The site rates "
        f"at most {counted(settings.ARENA_PLACEMENTS_PER_DAY, 'new version')} for each author in 24 hours."
    )


@transaction.atomic
def bench_if_broken(version_id: int) -> None:
    version = Version.objects.select_related("bot__author").get(pk=version_id)
    if version.bot.is_house or version.bot.active_id != version.pk:
        return
    played = Participation.objects.filter(
        version=version, match__kind=Match.Kind.LADDER, match__created_at__gte=version.activated_at
    )
    recent = list(played.order_by("-match_id").values_list("fault", "match")[:BENCH_WINDOW])
    faulty = [match for kind, match in recent if kind]
    if len(faulty) >= BENCH_FAULTS:
        last = Match.objects.get(pk=faulty[0])
        message = next(fault.message for fault in last.faults if last.seat_ids[fault.seat] == version.pk)
        reason = (
            f"This bot is paused, because it had an error in {len(faulty)} of its last {len(recent)} "
            f"leaderboard games, most recently in game {last.pk}. {message} "
            "To let the bot play again, upload a fixed version, or make a version active again."
        )
        Bot.objects.filter(pk=version.bot_id, active=version).update(benched_because=reason)
        leave_ladder_queue(version.bot)
        SiteGame.objects.filter(game=version.bot.game).touch()
