"""Estimates how long a tournament would take on the workers that are alive.

The likely time uses each bot's CPU time in its games so far, or else in its check. The longest time assumes
that every game that the format may need is played, and that every uploaded bot uses its whole clock in a long
game. Neither counts the time that bots take to load or sleep, or other work on the same workers.

A round robin of 16 or more bots in a two-player game gets a Swiss tournament proposed, if it may be long.
"""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from random import Random
from statistics import fmean

from django.conf import settings
from django.db.models import Sum

from bots.errors import UserError
from bots.limits import Clock
from bots.site.models import Author, Version
from bots.site.versions import versions_by_id
from engines.registry import find_game
from tournaments.formats.contest import MOST_ROUNDS, Contest
from tournaments.job_kinds import JobKind
from tournaments.site.contests import setup
from tournaments.site.models import ResultCount, Tournament, Worker

# Starting a match and storing it takes the first time. Noticing that a stage is over takes the second.
_MATCH_SECONDS = 0.06
_STAGE_SECONDS = 0.8
# The rounds that are likely to fit leave the rest of the time spare.
_FILLED = 0.8
# With fewer authors' bots to go by, a bot that has not played is taken to use half its clock.
_FEWEST_EXAMPLES = 5
# A bot that uses at least this share of its clock is taken to use more of a longer clock.
_CLOCK_WATCHER = 0.2
_RANDOM_GAMES = 20
# A round robin is long if it is likely to take the first time, or may take the second.
_LONG_SECONDS = 30 * 60, 3 * 3600
_MOST_HOURS = 10_000


@dataclass(frozen=True, slots=True)
class Cost:
    games: int
    seconds: float
    # These two apply if the tournament needs every game that it may, and every bot uses its whole clock.
    most_games: int
    longest_seconds: float


@dataclass(frozen=True, slots=True)
class Fit:
    """The most rounds that fit in the time available, or 0 if no round fits."""

    likely_rounds: int
    sure_rounds: int


@dataclass(frozen=True, kw_only=True)
class Forecast:
    format: Contest
    entrants: int
    # This many entrants have no games to go by.
    guessed: int
    # If no worker is alive, the times are for one worker.
    workers: int
    # This many other tournaments take their share of the workers for as long as they run.
    rivals: int
    match_seconds: float
    longest_match_seconds: float
    seconds_available: float | None

    @property
    def cost(self) -> Cost:
        format, size = self.format, self.entrants
        games, most, stages = (
            format.planned_matches(size),
            format.most_matches(size),
            format.planned_stages(size),
        )
        most_stages = math.ceil(stages * most / games) if games and format.has_stages else stages
        longest = self._seconds(most, most_stages, self.longest_match_seconds)
        return Cost(games, self._seconds(games, stages, self.match_seconds), most, longest)

    def _seconds(self, games: int, stages: int, each: float) -> float:
        if not games:
            return 0.0
        return stages * (math.ceil(games / stages / max(1, self.workers)) * each + _STAGE_SECONDS)

    @property
    def fit(self) -> Fit | None:
        """Returns None if there is no time limit, or if the number of rounds changes nothing."""
        if not self.seconds_available or not self.cost.games:
            return None

        def cost(rounds: int) -> Cost:
            return replace(self, format=replace(self.format, rounds=rounds)).cost

        if cost(1) == cost(2):
            return None
        rounds = range(1, MOST_ROUNDS + 1)
        rounds = rounds[: bisect_right(rounds, setup.MOST_MATCHES, key=lambda count: cost(count).games)]
        likely = bisect_right(rounds, _FILLED * self.seconds_available, key=lambda count: cost(count).seconds)
        sure = bisect_right(rounds, self.seconds_available, key=lambda count: cost(count).longest_seconds)
        return Fit(max(likely, sure), sure)

    @property
    def swiss(self) -> "Forecast | None":
        """Proposes a Swiss for a long round robin, with a quarter of its games or as many as fit."""
        swiss, cost = self.format.shorter(self.entrants), self.cost
        if swiss is None:
            return None
        likely, longest = (self.seconds_available,) * 2 if self.seconds_available else _LONG_SECONDS
        if cost.seconds <= likely and cost.longest_seconds <= longest:
            return None
        proposal, rounds = replace(self, format=swiss), swiss.rounds
        if fit := proposal.fit:
            rounds = max(1, min(fit.likely_rounds, max(fit.sure_rounds, rounds), 2 * rounds))
        return replace(proposal, format=replace(swiss, rounds=rounds))


def forecast(settings: setup.Settings, expected: int = 0, hours: float | None = None) -> Forecast:
    """Raises the same `UserError` as `create` would. `expected` more entrants come by the deadline."""
    if expected < 0:
        raise UserError("The number of entries that you expect must be 0 or more.")
    if hours is not None and not 0 < hours <= _MOST_HOURS:
        raise UserError(
            f"Give the time available in hours, above 0 and up to {_MOST_HOURS:,}, or leave it out."
        )
    tournament, format = setup.checked(settings), settings.format
    if not isinstance(format, Contest):
        raise UserError(f"A {format.title.lower()} stops as soon as it is decided, so it has no estimate.")
    coming = expected if settings.deadline else 0
    setup.require_size(format, len(settings.field) + coming)
    field = [*settings.field, *[None] * coming]
    paces = _Paces(tournament)
    references = list(versions_by_id(tournament.format.against).values())
    others = references if references and not format.difficulties else field

    def match_seconds(is_longest: bool) -> float:
        own, theirs = (paces.mean(versions, is_longest) for versions in (field, others))
        return own + (paces.seats - 1) * theirs + _MATCH_SECONDS

    has_uploads = not all(version and version.bot.is_house for version in [*field, *references])
    workers = Worker.objects.taking(JobKind.MATCH).only("games", "plays_uploads")
    return Forecast(
        format=format,
        entrants=len(field),
        guessed=sum(paces.known(version) is None for version in field),
        workers=sum(
            tournament.game in worker.games.split() and (worker.plays_uploads or not has_uploads)
            for worker in workers
        ),
        rivals=Tournament.objects.filter(status=Tournament.Status.RUNNING).count(),
        match_seconds=match_seconds(is_longest=False),
        longest_match_seconds=match_seconds(is_longest=True),
        seconds_available=hours and hours * 3600,
    )


class _Paces:
    """The CPU seconds that one seat takes in one match of a tournament."""

    def __init__(self, tournament: Tournament) -> None:
        sizes = tournament.sizes_played
        self.seats = fmean(sizes)
        actions = fmean(_longest_game(tournament.game, size) for size in sizes) / self.seats
        self._allowed, self._usually_allowed = (
            clock.base + clock.increment * actions
            for clock in (Clock.parse(tournament.clock), settings.ARENA_LIMITS.clock)
        )
        totals = ResultCount.objects.filter(opponent=None, version__bot__game=tournament.game).order_by(
            "version"
        )
        rows = totals.values_list("version", "version__bot", "version__bot__author__kind").annotate(
            Sum("cpu_seconds"), Sum("games")
        )
        self._by_version = {version: seconds / games for version, _, _, seconds, games in rows}
        by_bot = {bot: self._by_version[version] for version, bot, *_ in rows}
        examples = [by_bot[bot] for bot in {bot for _, bot, kind, *_ in rows if kind != Author.Kind.HOUSE}]
        is_enough = len(examples) >= _FEWEST_EXAMPLES
        self._guess = fmean(map(self._on_this_clock, examples)) if is_enough else self._allowed / 2

    def known(self, version: Version | None) -> float | None:
        """Returns the version's seconds per match in its games so far, or else in its check."""
        return self._by_version.get(version.pk, version.check_seconds) if version else None

    def mean(self, versions: Sequence[Version | None], is_longest: bool) -> float:
        return fmean([self._of(version, is_longest) for version in versions] or [0])

    def _of(self, version: Version | None, is_longest: bool) -> float:
        pace = self.known(version)
        if version and version.bot.is_house and pace is not None:  # House bots count nodes, not time.
            return pace
        return self._allowed if is_longest else self._guess if pace is None else self._on_this_clock(pace)

    def _on_this_clock(self, pace: float) -> float:
        share = pace / self._usually_allowed
        return min(self._allowed, share * self._allowed if share >= _CLOCK_WATCHER else pace)


@cache
def _longest_game(name: str, players: int) -> int:
    """Returns the number of actions in the longest of some games of random play."""
    game, rng = find_game(name), Random(0)
    variant = next(table.variant for table in sorted(game.tables) if table.players == players)

    def length() -> int:
        state, actions = game.setup(rng, players, variant), 0
        while not state.is_over:
            state, actions = state.apply(rng.choice(state.legal_actions())), actions + 1
        return actions

    return max(length() for _ in range(_RANDOM_GAMES))
