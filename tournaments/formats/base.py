"""What every format promises, so that no other code asks what kind a tournament is."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

from engines.protocol import GameInfo, Table
from tournaments.formats.milestones import Milestone
from tournaments.formats.settings import setting
from tournaments.formats.standings import Standings, rank
from tournaments.modes import AnyMode, mode_of
from tournaments.play.fixtures import Dealer, Fixture, Opposition, require_tables
from tournaments.play.results import Result


@dataclass(frozen=True, slots=True)
class Draw:
    """Who takes part, and the source of their deals. The same draw always gives the same fixtures."""

    entrants: Sequence[int]
    secret: str
    # Disqualified bots stay among the entrants, so that no one else's fixtures change.
    disqualified: Collection[int] = ()
    # This many match-ups of a sealed knockout have been revealed.
    revealed: int = 0

    @property
    def remaining(self) -> list[int]:
        return [entrant for entrant in self.entrants if entrant not in self.disqualified]


def unplayed(fixtures: Iterable[Fixture], results: Iterable[Result]) -> list[Fixture]:
    """Workers finish out of order, so the games that a disqualification dropped need not be the last ones."""
    spare, found = Counter((result.first, result.second, result.deal) for result in results), []
    for fixture in fixtures:
        if spare[key := (fixture.first, fixture.second, fixture.deal_number)]:
            spare[key] -= 1
        else:
            found.append(fixture)
    return found


class Breakdown(NamedTuple):
    """Rows for a terminal that show the results in more detail than the standings do."""

    header: Sequence[str] = ()
    rows: Sequence[Sequence[object]] = ()


@dataclass(frozen=True, kw_only=True)
class Format(ABC):
    """A format holds its settings and no other state, so a tournament can go on after a crash."""

    kind: ClassVar[str]
    title: ClassVar[str]
    plural: ClassVar[str]
    is_rated: ClassVar[bool] = False
    # The standings can declare the tournament decided before its last fixture.
    stops_early: ClassVar[bool] = False
    # The order of the entrants matters, and the best come first.
    is_seeded: ClassVar[bool] = False
    most_entrants: ClassVar[int] = 500
    standings_type: ClassVar[type[Standings]] = Standings

    game: GameInfo
    variant: str = setting("", "variant")
    openings: bool = setting(
        True,
        "openings",
        label="Always start from the normal position",
        hint="Two bots that use no randomness will play the same game again and again.",
        about="Begin each pair of two-player games with the same few random actions. Without openings, "
        "two bots may repeat one game, so the ratings trust all their games together only as much as one.",
        option=None,
        suits=lambda game: game.opening_length > 0,
    )
    # Releases 0.1 and 0.2 ranked some co-op tournaments partly by games with this house bot.
    partner: int | None = None
    # A free-for-all gets these two at its start, and hands them to its dealer.
    filler: int | None = None
    stablemates: Sequence[Sequence[int]] = ()
    # A format that has references, milestones or a seal declares these again, as settings.
    against: Sequence[int] = field(default=(), init=False)
    milestones: Sequence[Milestone] = field(default=(), init=False)
    starting_points: Sequence[str] = field(default=(), init=False)
    sealed: bool = field(default=False, init=False)

    @property
    def noun(self) -> str:
        return self.title.lower()

    @cached_property
    def mode(self) -> AnyMode:
        return mode_of(self.game, self.tables_played[0].players)

    @property
    def values(self) -> dict[str, Any]:
        """Returns the arguments, other than the game, that rebuild this format. They survive JSON."""
        return {one.name: getattr(self, one.name) for one in fields(self) if one.init and one.name != "game"}

    @property
    def tables_played(self) -> Sequence[Table]:
        return [Table(players, self.variant) for players in mode_of(self.game).usual_sizes(self.game)]

    @property
    def difficulties(self) -> list[Table]:
        return self.mode.difficulties(self.tables_played)

    @property
    def oppositions(self) -> list[Opposition]:
        """Returns the oppositions for which a scorecard has a score."""
        return []

    @property
    def has_partners(self) -> bool:
        return bool(self.against or self.partner)

    @property
    def has_stages(self) -> bool:
        """Tells whether fixtures come a stage at a time, once all earlier ones are played or dropped."""
        return False

    @property
    def is_graded_again(self) -> bool:
        return False

    @property
    def is_adaptive(self) -> bool:
        """Tells whether the results decide what is played next, or when the tournament ends."""
        return self.stops_early or self.has_stages

    @property
    def fewest_entrants(self) -> int:
        return self.mode.entrants_per_match

    def dealer(self, draw: Draw) -> Dealer:
        return Dealer(draw.secret, self.tables_played, self.openings, self.filler, self.stablemates)

    def name_for(self, names: Sequence[object]) -> str:
        """Makes a name from the entrants' names, for a tournament that was given none."""
        return " against ".join(map(str, names))

    @property
    def matches_per_step(self) -> int:
        """Results can decide something only in whole steps of this many matches."""
        return 1

    def lookahead(self, workers: int) -> int | None:
        """Returns how many matches are worth playing ahead of the results, or None for no limit."""
        return None

    def suited_to(self, ratings: Collection[float]) -> Self:
        """Chooses the tables for entrants of these ratings, unless the settings name some."""
        return self

    @classmethod
    def suits(cls, game: GameInfo) -> bool:
        return True

    def afresh(self) -> Self:
        """Returns the settings for a new tournament, without what only concerns this one's past."""
        return replace(self, partner=None, filler=None, stablemates=())

    @property
    def takes_latecomers(self) -> bool:
        return False

    def for_latecomer(self, draw: Draw) -> "Format":
        """Returns the format that a late entrant plays alone, if this one takes latecomers."""
        raise NotImplementedError

    def practice(self, hidden: Collection[int]) -> "Format | None":
        """Returns a shorter run at the milestones that need no hidden reference, if there are any."""
        return None

    def validate(self) -> None:
        """Raises `SettingsError` unless the game can be played with these settings."""
        require_tables(self.game, (), self.variant)

    @abstractmethod
    def most_matches(self, entrants: int) -> int:
        """Returns the number of fixtures, if the tournament is not decided sooner."""

    def planned_matches(self, entrants: int) -> int:
        """Returns how many of `most_matches` a tournament expects at its start."""
        return self.most_matches(entrants)

    def matches_left(self, draw: Draw, results: Sequence[Result]) -> int:
        """Returns how many more matches a format with stages expects, now that some bots may be out."""
        remaining = set(draw.remaining)
        counted = sum(remaining.issuperset(result.entrants) for result in results)
        return max(0, self.planned_matches(len(remaining)) - counted)

    def matches_used(self, standings: Standings) -> int | None:
        """A format that stops early may have played ahead. Any other format uses all, and returns None."""
        return None

    def builds_on_absence(self, draw: Draw, results: Sequence[Result], player: int) -> bool:
        """Tells whether later stages would have been different if the player had not been disqualified."""
        return True

    def for_comeback(self, was_over: bool) -> Self:
        """Returns the settings under which a bot that is no longer disqualified makes up its games."""
        return self

    def planned_stages(self, entrants: int) -> int:
        """Returns how often all workers have to wait for the slowest match."""
        return 1

    @abstractmethod
    def next_fixtures(self, draw: Draw, results: Iterable[Result], scheduled: int) -> Iterator[Fixture]:
        """Yields the fixtures after the first `scheduled`, in order, as far as the results settle them.

        `results` are in playing order with no gap, and cost nothing unless they are read. If there is no
        fixture even with all the results in, the tournament is over.
        """

    def standings(self, draw: Draw, results: Sequence[Result]) -> Standings:
        return rank(self.game, results, draw.remaining)

    def breakdown(self, standings: Standings, names: Sequence[str]) -> Breakdown:
        return Breakdown()
