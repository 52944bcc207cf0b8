"""Setting tournaments up, and what an organiser or an entrant can do to one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, Q, Sum
from django.utils import timezone

from bots.limits import Clock
from bots.models import Bot, Version
from bots.refusal import Refusal
from engines.registry import UnknownGame, all_games, find_game
from tournaments.models import Entrant, Scale, Tally, Tournament, Worker
from tournaments.schedules import SERIES_CAP, comparison_plan
from tournaments.sequential import DEFAULT_CAP
from tournaments.services import progress, queue
from tournaments.services.house import house_versions
from tournaments.services.matches import (
    checked_sizes,
    checked_variant,
    drop_unplayed,
    game_played_by,
    require_playable,
    standard_clock,
)
from tournaments.services.names import clean_line

MOST_GAMES = 1_000_000
MOST_ENTRANTS = 500
_GAME_OVERHEAD_SECONDS = 0.02

Status = Tournament.Status


@dataclass(frozen=True, kw_only=True)
class Terms:
    """What an organiser chooses. With a deadline, authors may add their own bots to `entrants`."""

    name: str
    game: str
    entrants: Sequence[Version] = ()
    deadline: datetime | None = None
    entries_per_author: int = 1
    starts_at: datetime | None = None
    time_zone: str = "UTC"
    rounds: int = 1
    clock: str = ""
    openings: bool = True
    table_sizes: Sequence[int] = ()
    variant: str = ""
    cross_play: bool | None = None


def create(organiser: User | None, terms: Terms, secret: str = "") -> Tournament:
    """A round robin. A given `secret` makes it repeatable, and is for tests of the platform only."""
    return _open(_draft(organiser, terms, secret=secret), terms.entrants)


def start_comparison(author: User, new: Version, old: Version) -> Tournament:
    """Is `new` better than `old`? Unrated."""
    rounds = comparison_plan(find_game(game_played_by(new)), DEFAULT_CAP).rounds
    terms = Terms(
        name=f"Is {new} better than {old}?"[:200],
        game=new.bot.game,
        entrants=[new, old],
        rounds=rounds,
        cross_play=False,
    )
    return _open(_draft(author, terms, kind=Tournament.Kind.COMPARISON), terms.entrants)


def start_series(author: User, one: Version, other: Version, target: int = 7) -> Tournament:
    """`one` begins the first game. Unrated."""
    terms = Terms(
        name=f"{one} against {other}, to {target}"[:200],
        game=game_played_by(one),
        entrants=[one, other],
        rounds=SERIES_CAP // 2,
    )
    tournament = _draft(author, terms, kind=Tournament.Kind.SERIES, target=target)
    if tournament.is_coop:
        raise Refusal(
            f"{tournament.rules.title} is co-operative, so it has no series. Compare the bots instead."
        )
    if not 1 <= target <= 100:
        raise Refusal("A series is played to a total from 1 to 100.")
    return _open(tournament, terms.entrants)


def _draft(organiser: User | None, terms: Terms, **fields: object) -> Tournament:
    try:
        game = find_game(terms.game)
        clock = str(Clock.parse(terms.clock)) if terms.clock.strip() else standard_clock()
    except (UnknownGame, ValueError) as error:
        raise Refusal(str(error)) from None
    now = timezone.now()
    starts_at = terms.starts_at or terms.deadline or now
    # Near the ends of the calendar, a time cannot be shown in every zone.
    if not all(2000 <= at.year < 3000 for at in (starts_at, terms.deadline or now)):
        raise Refusal("That deadline or start is not in this millennium. Check the year.")
    if terms.deadline and terms.deadline <= now:
        raise Refusal("The deadline has already passed. Choose a later one, and check the time zone.")
    if terms.deadline and starts_at < terms.deadline:
        raise Refusal("The start is before the deadline. Start at the deadline or later.")
    if not 1 <= terms.rounds <= 10_000:
        raise Refusal("Choose from 1 to 10,000 rounds.")
    if not 1 <= terms.entries_per_author <= 100:
        raise Refusal("Allow from 1 to 100 entries per author.")
    return Tournament(
        name=clean_line(terms.name, "tournament's name", 200),
        game=game.name,
        organiser=organiser,
        status=Status.OPEN if terms.deadline else Status.SCHEDULED,
        deadline=terms.deadline,
        entries_per_author=terms.entries_per_author,
        starts_at=starts_at,
        time_zone=find_zone(terms.time_zone).key,
        rounds=terms.rounds,
        clock=clock,
        openings=terms.openings,
        table_sizes=checked_sizes(game, terms.table_sizes),
        variant=checked_variant(game, terms.variant),
        cross_play=terms.cross_play,
        **fields,
    )


def find_zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise Refusal(f"{name[:64]!r} is not a time zone. Write it like Europe/Berlin or UTC.") from None


@transaction.atomic
def _open(tournament: Tournament, entrants: Sequence[Version]) -> Tournament:
    seen = set()
    for version in entrants:
        require_playable(version, tournament.game)
        if version.pk in seen:
            raise Refusal(f"{version} is named twice. Name each version once.")
        seen.add(version.pk)
    if not tournament.deadline and len(entrants) < (fewest := progress.fewest_entrants(tournament)):
        raise Refusal(
            f"It needs at least {fewest} entrant{'s' * (fewest > 1)}. Add some, or open it for entries."
        )
    _check_size(tournament, len(entrants))
    tournament.games_total = tournament.plan.count_games(len(entrants))
    tournament.save()
    Entrant.objects.bulk_create(Entrant(tournament=tournament, bot_id=v.bot_id, version=v) for v in entrants)
    progress.start_if_due(tournament.pk)
    tournament.refresh_from_db()
    return tournament


def _check_size(tournament: Tournament, entrants: int) -> None:
    if entrants > MOST_ENTRANTS:
        raise Refusal(f"A tournament takes at most {MOST_ENTRANTS} entrants. Split the field.")
    if (games := tournament.plan.count_games(entrants)) > MOST_GAMES:
        raise Refusal(
            f"That makes {games:,} games, and the limit is {MOST_GAMES:,}. Choose fewer rounds or entrants."
        )


def estimate(terms: Terms, expected: int = 0) -> tuple[int, float]:
    """The games, and about how many seconds the present workers need, with `expected` entrants yet to come.

    It goes by the time that these versions have used so far, or else the game's bots in general.
    """
    plan, entrants = _draft(None, replace(terms, name="estimate", deadline=None)).plan, terms.entrants
    games = plan.count_games(len(entrants) + expected)
    totals = Tally.objects.filter(opponent=None, version__bot__game=plan.game.name)
    rows = totals.values("version").annotate(seconds=Sum("cpu_seconds"), played=Sum("games"))
    known = {row["version"]: row["seconds"] / row["played"] for row in rows}
    usual = sum(known.values()) / len(known) if known else 0.5
    paces = [known.get(version.pk, usual) for version in entrants] + [usual] * expected or [usual]
    sizes = plan.table_sizes or plan.game.table_sizes
    per_game = sum(paces) / len(paces) * sum(sizes) / len(sizes) + _GAME_OVERHEAD_SECONDS
    return games, games * per_game / max(1, Worker.objects.working().count())


def terms_of(tournament: Tournament) -> Terms:
    """The same tournament again, to start now: each bot's active version, less the disqualified."""
    entries = tournament.entrants.filter(is_disqualified=False).select_related(
        "bot__active__bot", "version__bot"
    )
    bots = [entry.bot_id for entry in entries]
    # Several versions of one bot were entered to be compared, so those stay as they were.
    versions = [
        e.version if bots.count(e.bot_id) > 1 else e.bot.active for e in entries if not e.bot.is_retired
    ]
    return Terms(
        name=f"{tournament.name[:190]} (again)",
        game=tournament.game,
        entrants=[version for version in versions if version and version.bot.game == tournament.game],
        entries_per_author=tournament.entries_per_author,
        time_zone=tournament.time_zone,
        rounds=tournament.rounds,
        clock=tournament.clock,
        openings=tournament.openings,
        table_sizes=tournament.table_sizes,
        variant=tournament.variant,
        cross_play=tournament.cross_play,
    )


def clone(organiser: User, tournament: Tournament) -> Tournament:
    """With new deals."""
    if tournament.kind != Tournament.Kind.ROUND_ROBIN:
        raise Refusal("Only a round robin can be cloned. Start a new comparison or series instead.")
    return create(organiser, terms_of(tournament))


def welcome() -> None:
    """Give each game that has had no tournament one between its house bots."""
    for game in all_games().values():
        entrants = house_versions(game.name)
        if len(entrants) > 1 and not Tournament.objects.filter(game=game.name).exists():
            create(None, Terms(name=f"{game.title}: the house bots", game=game.name, entrants=entrants))


def _locked(tournament: Tournament, verb: str, *allowed: str) -> Tournament:
    tournament.refresh_from_db(from_queryset=Tournament.objects.select_for_update(no_key=True))
    if allowed and tournament.status not in allowed:
        raise Refusal(f"This tournament is {tournament.status}, so it cannot be {verb}.")
    return tournament


@transaction.atomic
def enter(tournament: Tournament, bot: Bot) -> Entrant:
    """Its last upload before the deadline that passes the check will play."""
    if not _locked(tournament, "entered").takes_entries:
        raise Refusal("This tournament takes no entries now: its deadline has passed, or it had none.")
    if bot.is_retired or bot.is_scratch or bot.game not in ("", tournament.game):
        raise Refusal(
            f"{bot} cannot enter. Choose a bot that plays {tournament.rules.title} and is not retired."
        )
    if entered := tournament.entrants.filter(bot=bot).first():
        # The organiser named a version of it, and its author now asks for the latest.
        entered.version = None
        entered.save()
        return entered
    if tournament.entrants.filter(bot__owner=bot.owner_id).count() >= tournament.entries_per_author:
        raise Refusal(f"The limit is {tournament.entries_per_author} per author. Withdraw another bot first.")
    _check_size(tournament, tournament.entrants.count() + 1)
    return Entrant.objects.create(tournament=tournament, bot=bot)


@transaction.atomic
def withdraw(tournament: Tournament, bot: Bot) -> None:
    if not _locked(tournament, "left").takes_entries:
        raise Refusal("Entries can be withdrawn only before the deadline. Ask an organiser.")
    tournament.entrants.filter(bot=bot, is_disqualified=False).delete()


@transaction.atomic
def start_now(tournament: Tournament) -> None:
    """Close the entries and begin, as soon as the uploads so far are checked."""
    _locked(tournament, "started", Status.OPEN, Status.SCHEDULED)
    if tournament.entrants.filter(is_disqualified=False).count() < (
        fewest := progress.fewest_entrants(tournament)
    ):
        raise Refusal(f"It needs at least {fewest} entrant{'s' * (fewest > 1)} before it can start.")
    tournament.starts_at = timezone.now()
    tournament.deadline = tournament.deadline and min(tournament.deadline, tournament.starts_at)
    tournament.save()
    progress.start_if_due(tournament.pk)


@transaction.atomic
def pause(tournament: Tournament) -> None:
    _locked(tournament, "paused", Status.RUNNING)
    tournament.status, tournament.paused_at = Status.PAUSED, timezone.now()
    tournament.save()
    queue.hold(tournament)


@transaction.atomic
def resume(tournament: Tournament) -> None:
    _locked(tournament, "resumed", Status.PAUSED)
    tournament.status = Status.RUNNING
    tournament.paused_for += timezone.now() - (tournament.paused_at or timezone.now())
    tournament.save()
    queue.unhold(tournament)


@transaction.atomic
def cancel(tournament: Tournament) -> None:
    """Unplayed games are dropped. Played ones stay on view and leave the ratings."""
    _locked(tournament, "cancelled", Status.OPEN, Status.SCHEDULED, Status.RUNNING, Status.PAUSED)
    tournament.status, tournament.finished_at, tournament.note = Status.CANCELLED, timezone.now(), ""
    tournament.save()
    _void(tournament, Q())


VERBS = {"start": start_now, "pause": pause, "resume": resume, "cancel": cancel}


def disqualify(entrant: Entrant, reason: str = "") -> None:
    """Its games leave the standings and the ratings, for its opponents too. The reason is public."""
    tournament = entrant.tournament
    if tournament.kind != Tournament.Kind.ROUND_ROBIN:
        raise Refusal("A comparison or a series has only two entrants. Cancel it instead.")
    with transaction.atomic():
        _locked(tournament, "changed")
        entrant.refresh_from_db()
        entrant.is_disqualified, entrant.reason = True, clean_line(reason, "reason", 200, may_be_empty=True)
        entrant.save()
        if tournament.started_at and entrant.version_id:
            _void(tournament, progress.games_of(entrant.version_id))
            done = tournament.matches.filter(finished_at__isnull=False).count()
            total = done + tournament.jobs.count() + sum(map(bool, progress.still_to_schedule(tournament)))
            Tournament.objects.filter(pk=tournament.pk).update(games_total=total, revision=F("revision") + 1)
    tournament.refresh_from_db()
    progress.summarise(tournament)


def _void(tournament: Tournament, which: Q) -> None:
    matches = tournament.matches.filter(which)
    drop_unplayed(matches)
    matches.update(is_rated=False)
    Scale.objects.filter(game=tournament.game).touch()
