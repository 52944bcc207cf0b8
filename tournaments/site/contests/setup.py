"""Sets a tournament up."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from bots.errors import UserError
from bots.limits import Clock
from bots.site.models import Author, Bot, Version
from bots.site.names import clean_line, clean_text
from bots.site.versions import game_played_by, house_versions, require_playable, versions_by_id
from bots.words import counted
from engines.protocol import GameInfo, Table
from engines.registry import all_games, find_game
from tournaments.formats import CONTESTS
from tournaments.formats.base import Format
from tournaments.formats.comparison import Comparison
from tournaments.formats.round_robin import RoundRobin
from tournaments.formats.series import Series
from tournaments.formats.settings import plain_settings
from tournaments.site.contests import progress, seeding
from tournaments.site.games.rated import standard_clock
from tournaments.site.models import Entrant, Tournament
from tournaments.times import find_zone, in_zone, time_text

MOST_MATCHES = 1_000_000
# This many entrants can be named at once. A gauntlet takes more by open entry.
MOST_ENTRANTS = Format.most_entrants
LONGEST_DESCRIPTION = 20_000
MOST_ENTRIES_PER_AUTHOR = 100
# A start this recent means "now": a script has read its own clock, or someone has typed the present minute.
_JUST_NOW = timedelta(minutes=5)

# A form and the API pass these settings on as they are.
SCHEDULE = {"deadline", "starts_at", "time_zone", "clock", "entries_per_author"}

Status, Purpose = Tournament.Status, Tournament.Purpose


@dataclass(frozen=True, kw_only=True)
class Settings:
    """What an organiser chooses. With a deadline, authors may enter further bots."""

    # A comparison, a series and a practice run are given no name.
    name: str = ""
    description: str = ""
    format: Format
    # These versions are locked, so they play as they are.
    entrants: Sequence[Version] = ()
    # These bots may get new versions until the deadline, or else until the start.
    bots: Sequence[Bot] = ()
    deadline: datetime | None = None
    entries_per_author: int = 1
    starts_at: datetime | None = None
    time_zone: str = "UTC"
    clock: str = ""
    # This tournament's standings give the seeds. With None, the leaderboard gives them.
    seeded_from: Tournament | None = None

    @property
    def field(self) -> list[Version | None]:
        """Returns the versions that will play, as far as they are known now."""
        return [*self.entrants, *(bot.active for bot in self.bots)]


def with_qualifiers(settings: Settings, count: int) -> Settings:
    """Adds the best `count` bots of the seeds' source. If there is time, their authors may upload again."""
    if not count:
        return settings
    named = {bot.pk for bot in settings.bots} | {version.bot_id for version in settings.entrants}
    best = seeding.qualifiers(settings.format.game, settings.seeded_from, count)
    further = [version for version in best if version.bot_id not in named]
    locked = locked_among(further) if settings.deadline or settings.starts_at else further
    bots = [version.bot for version in further if version not in locked]
    return replace(settings, entrants=[*settings.entrants, *locked], bots=[*settings.bots, *bots])


def locked_among(field: Sequence[Version]) -> list[Version]:
    """Returns the versions that no later upload should replace: the house's, and several of one bot."""
    counts = Counter(version.bot_id for version in field)
    return [version for version in field if version.bot.is_house or counts[version.bot_id] > 1]


@transaction.atomic
def create(
    organiser: User | None, settings: Settings, secret: str = "", parent: Tournament | None = None
) -> Tournament:
    """A given `secret` makes the deals repeatable, and is only for tests of the platform.

    With a `parent`, the tournament is a practice run, which is private to its entrant's author.
    """
    # Hiding a reference takes the same lock, so it either comes first or finds this tournament.
    references = Version.objects.filter(pk__in=settings.format.against, bot__author__user__isnull=False)
    Author.objects.filter(pk__in=references.values("bot__author")).lock()
    tournament, entrants = checked(settings, parent), settings.entrants
    tournament.organiser, tournament.secret = organiser, secret
    tournament.locked_versions = [version.pk for version in entrants]
    tournament.games_total = settings.format.planned_matches(len(settings.field))
    tournament.save()
    Entrant.objects.bulk_create(Entrant(tournament=tournament, bot_id=v.bot_id, version=v) for v in entrants)
    Entrant.objects.bulk_create(Entrant(tournament=tournament, bot=bot) for bot in settings.bots)
    progress.start_if_quick(tournament)
    tournament.refresh_from_db()
    return tournament


def checked(settings: Settings, parent: Tournament | None = None) -> Tournament:
    """Returns the unsaved tournament, or raises `UserError` if it cannot be made with these entrants."""
    tournament, entrants = unsaved(settings), settings.entrants
    if parent:
        tournament.purpose = Purpose.PRACTICE
        tournament.parent, tournament.author = parent, entrants[0].bot.author
    elif hidden := next((version for version in entrants if version.bot.is_hidden), None):
        raise UserError(
            f"{hidden} is hidden, and these games would be public. Reveal the bot first, or play a test game."
        )
    versions = Counter(version.pk for version in entrants)
    for version in entrants:
        require_playable(version, tournament.game)
        if versions[version.pk] > 1:
            raise UserError(f"{version} is named twice. Name each version once.")
    bots = Counter([*{version.bot_id for version in entrants}, *(bot.pk for bot in settings.bots)])
    for bot in settings.bots:
        require_enterable(bot, settings.format.game)
        if bots[bot.pk] > 1:
            raise UserError(f"{bot.full_name} is named twice. Name either the bot or its versions, not both.")
    require_apart(tournament, bots)
    size = len(settings.field)
    if not tournament.deadline and size < (fewest := settings.format.fewest_entrants):
        raise UserError(
            "Set a deadline, so that people can send their own bots. "
            f"Without a deadline, choose at least {counted(fewest, 'bot')} to take part."
        )
    require_size(settings.format, size)
    return tournament


def require_enterable(bot: Bot, game: GameInfo) -> None:
    if bot.is_retired or bot.is_draft or bot.game not in ("", game.name):
        raise UserError(f"{bot} cannot enter. Choose a bot that plays {game.title} and is not retired.")
    if bot.is_hidden:
        raise UserError(f"{bot} is hidden, and entering would make it public. Reveal the bot first.")


def require_apart(tournament: Tournament, entered_bots: Container[int]) -> None:
    references = versions_by_id(tournament.format.against).values()
    if both := next((version.bot for version in references if version.bot_id in entered_bots), None):
        raise UserError(
            f"{both.full_name} is a reference bot, so it cannot also be an entry. "
            "Remove it from the entries, or choose another reference bot."
        )


def start_comparison(
    person: User, new: Version, old: Version, tables: Sequence[Table] = (), gain: float | None = None
) -> Tournament:
    format = Comparison(
        game=find_game(game_played_by(new)), tables=tables, has_asked_tables=bool(tables), gain=gain
    )
    return create(person, Settings(format=format, entrants=[new, old]))


def start_series(person: User, one: Version, other: Version, target: int = 7) -> Tournament:
    """`one` begins the first match."""
    format = Series(game=find_game(game_played_by(one)), target=target)
    return create(person, Settings(format=format, entrants=[one, other]))


def unsaved(settings: Settings, present: Tournament | None = None) -> Tournament:
    """Raises `UserError` for bad settings. A time that `present` already has may be in the past."""
    format = settings.format
    _require_in_range(format)
    format.validate()
    try:
        clock = str(Clock.parse(settings.clock)) if settings.clock.strip() else standard_clock()
    except ValueError as error:
        raise UserError(str(error), "clock") from None
    now, zone = timezone.now(), find_zone(settings.time_zone)
    deadline = settings.deadline and in_zone(settings.deadline, zone)
    starts_at = in_zone(settings.starts_at or deadline or now, zone)
    if deadline and deadline != (present and present.deadline):
        require_future(deadline)
    if starts_at != (present and present.starts_at):
        if starts_at < now - _JUST_NOW:
            at_once = "use the button under Manage" if present else "leave the start out"
            raise UserError(
                f"The start, {time_text(starts_at, zone.key)}, has already passed. "
                f"Choose a later time, and check the time zone. To start at once, {at_once}.",
                "starts_at",
            )
        starts_at = max(starts_at, now)
    if deadline and starts_at < deadline:
        raise UserError("The start is before the deadline. Start at the deadline or later.", "starts_at")
    organised = Purpose.ASSIGNMENT if format.milestones else Purpose.CONTEST
    purpose = organised if format.kind in CONTESTS else Purpose.CHALLENGE
    tournament = Tournament(
        purpose=purpose,
        given_name=clean_line(
            settings.name, "tournament's name", 200, may_be_empty=purpose == Purpose.CHALLENGE
        ),
        description=clean_text(settings.description, "description", LONGEST_DESCRIPTION),
        status=Status.OPEN if deadline else Status.SCHEDULED,
        deadline=deadline,
        entries_per_author=settings.entries_per_author,
        starts_at=starts_at,
        time_zone=zone.key,
        clock=clock,
        seeded_from=settings.seeded_from,
    )
    tournament.format = format
    for reference in versions_by_id(tournament.format.against).values():
        require_playable(reference, tournament.game)
    if not 1 <= settings.entries_per_author <= MOST_ENTRIES_PER_AUTHOR:
        raise UserError(
            f"Allow from 1 to {MOST_ENTRIES_PER_AUTHOR} entries per author.", "entries_per_author"
        )
    return tournament


def _require_in_range(format: Format) -> None:
    """A site's workers are shared, so its limits are tighter than those of the local commands."""
    for name, setting in plain_settings(type(format)).items():
        value = getattr(format, name)
        if (
            value is not None
            and setting.plain_type is not bool
            and not setting.least <= value <= setting.most
        ):
            allowed = f"The {setting.noun} can be from {setting.least} to {setting.most:,}."
            raise UserError(f"{allowed} {setting.advice}".strip(), name)


def require_future(deadline: datetime) -> None:
    if deadline <= timezone.now():
        raise UserError(
            "The deadline has already passed. Choose a later time, and check the time zone.", "deadline"
        )


def require_size(format: Format, entrants: int) -> None:
    if entrants > format.most_entrants:
        raise UserError(
            f"A tournament takes at most {format.most_entrants:,} bots. Hold several smaller ones."
        )
    if (matches := format.planned_matches(entrants)) > MOST_MATCHES:
        raise UserError(
            f"The tournament would have {matches:,} games, and the limit is {MOST_MATCHES:,}. "
            "Choose fewer rounds or fewer bots."
        )


def settings_for_clone(tournament: Tournament) -> Settings:
    """An assignment's clone gets no entrants here, since the course knows what was submitted."""
    if not tournament.is_contest:
        raise UserError(f"This {tournament.noun} cannot be copied. Start a new one instead.")
    field = [] if tournament.is_assignment else _entrants_again(tournament)
    return Settings(
        name=f"{tournament.name[:190]} (again)",
        description=tournament.description,
        format=tournament.format.afresh(),
        entrants=[version for _, version, obstacle in field if version and not obstacle],
        entries_per_author=tournament.entries_per_author,
        time_zone=tournament.time_zone,
        clock=tournament.clock,
        seeded_from=tournament.seeded_from,
    )


def left_out_of_clone(tournament: Tournament) -> str:
    """Names each entrant that a clone does not take over, with the reason. It is empty if there is none."""
    reasons = [
        f"{entry.version if entry.is_disqualified and entry.version else entry.bot.full_name} {obstacle}"
        for entry, _, obstacle in _entrants_again(tournament)
        if obstacle
    ]
    return f"Left out of the copy: {'; '.join(reasons)}." if reasons else ""


def _entrants_again(tournament: Tournament) -> Iterator[tuple[Entrant, Version | None, str]]:
    """Yields each entry with the version that would play in a clone, and what keeps it out, if anything."""
    entries = tournament.entrants.select_related(
        "bot__author", "bot__active__bot__author", "version__bot__author"
    )
    bots = Counter(entry.bot_id for entry in entries if not entry.is_disqualified)
    for entry in entries:
        # Several versions of one bot were entered to be compared, and a submission is graded as it was.
        is_fixed = bots[entry.bot_id] > 1 or tournament.is_assignment
        version = (is_fixed and entry.version) or entry.bot.active
        yield entry, version, _obstacle_to_cloning(tournament, entry, version)


def _obstacle_to_cloning(tournament: Tournament, entry: Entrant, version: Version | None) -> str:
    if version and version.is_erased:
        return "was erased"
    if entry.is_disqualified:
        return "is disqualified"
    if entry.bot.is_retired and not tournament.is_assignment:
        return "is retired"
    if version is None:
        return "has no version that passed its check"
    return "" if version.bot.game == tournament.game else "plays another game"


def welcome() -> None:
    """Starts a round robin of the house bots for each game that has had no tournament."""
    for game in all_games().values():
        entrants = [version for version in house_versions(game.name) if version.bot.is_listed]
        if len(entrants) > 1 and not Tournament.objects.filter(game=game.name).exists():
            format = RoundRobin(game=game)
            create(None, Settings(name=f"{game.title}: the house bots", format=format, entrants=entrants))
