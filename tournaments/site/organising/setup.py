"""Setting a tournament up."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Sum
from django.utils import timezone

from bots.errors import UserError
from bots.limits import Clock
from bots.site.models import Version
from bots.site.names import clean_line
from bots.site.versions import game_played_by, house_versions, require_playable
from engines.registry import UnknownGame, all_games, find_game
from tournaments.formats.round_robin import SERIES_CAP, comparison_plan
from tournaments.formats.sprt import DEFAULT_CAP
from tournaments.site.models import Entrant, Tally, Tournament, Worker
from tournaments.site.organising import progress
from tournaments.site.playing.matches import checked_sizes, checked_variant, standard_clock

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
        raise UserError(
            f"{tournament.rules.title} is co-operative, so it has no series. Compare the bots instead."
        )
    if not 1 <= target <= 100:
        raise UserError("A series is played to a total from 1 to 100.")
    return _open(tournament, terms.entrants)


def _draft(organiser: User | None, terms: Terms, **fields: object) -> Tournament:
    try:
        game = find_game(terms.game)
        clock = str(Clock.parse(terms.clock)) if terms.clock.strip() else standard_clock()
    except (UnknownGame, ValueError) as error:
        raise UserError(str(error)) from None
    now = timezone.now()
    starts_at = terms.starts_at or terms.deadline or now
    # Near the ends of the calendar, a time cannot be shown in every zone.
    if not all(2000 <= at.year < 3000 for at in (starts_at, terms.deadline or now)):
        raise UserError("That deadline or start is not in this millennium. Check the year.")
    if terms.deadline and terms.deadline <= now:
        raise UserError("The deadline has already passed. Choose a later one, and check the time zone.")
    if terms.deadline and starts_at < terms.deadline:
        raise UserError("The start is before the deadline. Start at the deadline or later.")
    if not 1 <= terms.rounds <= 10_000:
        raise UserError("Choose from 1 to 10,000 rounds.")
    if not 1 <= terms.entries_per_author <= 100:
        raise UserError("Allow from 1 to 100 entries per author.")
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
        raise UserError(f"{name[:64]!r} is not a time zone. Write it like Europe/Berlin or UTC.") from None


@transaction.atomic
def _open(tournament: Tournament, entrants: Sequence[Version]) -> Tournament:
    seen = set()
    for version in entrants:
        require_playable(version, tournament.game)
        if version.pk in seen:
            raise UserError(f"{version} is named twice. Name each version once.")
        seen.add(version.pk)
    if not tournament.deadline and len(entrants) < (fewest := progress.fewest_entrants(tournament)):
        raise UserError(
            f"It needs at least {fewest} entrant{'s' * (fewest > 1)}. Add some, or open it for entries."
        )
    check_size(tournament, len(entrants))
    tournament.games_total = tournament.plan.count_games(len(entrants))
    tournament.save()
    Entrant.objects.bulk_create(Entrant(tournament=tournament, bot_id=v.bot_id, version=v) for v in entrants)
    progress.start_if_due(tournament.pk)
    tournament.refresh_from_db()
    return tournament


def check_size(tournament: Tournament, entrants: int) -> None:
    if entrants > MOST_ENTRANTS:
        raise UserError(f"A tournament takes at most {MOST_ENTRANTS} entrants. Split the field.")
    if (games := tournament.plan.count_games(entrants)) > MOST_GAMES:
        raise UserError(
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
        raise UserError("Only a round robin can be cloned. Start a new comparison or series instead.")
    return create(organiser, terms_of(tournament))


def welcome() -> None:
    """Give each game that has had no tournament one between its house bots."""
    for game in all_games().values():
        entrants = house_versions(game.name)
        if len(entrants) > 1 and not Tournament.objects.filter(game=game.name).exists():
            create(None, Terms(name=f"{game.title}: the house bots", game=game.name, entrants=entrants))
