"""What every format promises, so that no other code asks what kind a tournament is."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

from engines.protocol import GameInfo
from tournaments.formats.standings import Standings, rank
from tournaments.play.fixtures import Fixture, SettingsError, require_tables
from tournaments.play.results import Result


@dataclass(frozen=True, slots=True)
class Draw:
    """Who takes part, and the source of their deals. The same field always gets the same fixtures."""

    entrants: Sequence[int]
    secret: str
    # Only in a co-op round robin that release 0.2 or 0.1 ranked partly by games with this house bot.
    partner: int | None = None
    # They stay among the entrants, so that no one else's fixtures change.
    disqualified: Collection[int] = ()
    # How many of a sealed knockout's ties may be told.
    revealed: int = 0

    @property
    def remaining(self) -> list[int]:
        return [entrant for entrant in self.entrants if entrant not in self.disqualified]


@dataclass(frozen=True, kw_only=True)
class Format(ABC):
    """A subclass's fields are its terms. It keeps no state, so a tournament can go on after a crash."""

    kind: ClassVar[str]
    title: ClassVar[str]
    plural: ClassVar[str]
    # An organiser runs it. The others answer one author's question.
    is_official: ClassVar[bool] = False
    is_rated: ClassVar[bool] = False
    # Its standings can say that it is decided before its last fixture.
    stops_early: ClassVar[bool] = False
    # It is asked for fixtures only once all earlier ones are played or dropped, and gives a whole stage.
    has_stages: ClassVar[bool] = False
    # The order of its entrants matters: the best come first.
    is_seeded: ClassVar[bool] = False
    most_entrants: ClassVar[int] = 500
    standings_type: ClassVar[type[Standings]] = Standings

    game: GameInfo
    variant: str = ""
    openings: bool = True

    @property
    def is_adaptive(self) -> bool:
        """Whether its results decide what is played next, or when it ends."""
        return self.stops_early or self.has_stages

    @property
    def fewest_entrants(self) -> int:
        return 1 if self.game.is_coop else 2

    @property
    def matches_per_step(self) -> int:
        """Only a whole step of this many matches can decide anything."""
        return 1

    def lookahead(self, workers: int) -> int | None:
        """How many matches are worth playing ahead of the results. None for all of them."""
        return None

    def suited_to(self, ratings: Collection[float]) -> Self:
        """If the terms leave it to the field which tables are played, this names them."""
        return self

    def for_latecomer(self, field: Draw) -> "Format":
        """What one entrant plays alone, to be marked beside a field that did not wait for it."""
        raise SettingsError(
            f"A {self.title.lower()} cannot be played late by one entrant. Move its deadline instead."
        )

    def check(self) -> None:
        """Raise `SettingsError` unless the game can be played on these terms."""
        require_tables(self.game, (), self.variant)

    @abstractmethod
    def most_matches(self, entrants: int) -> int:
        """How many fixtures there are, unless it is decided sooner."""

    def planned_matches(self, entrants: int) -> int:
        """Those of `most_matches` that a tournament counts on at its start."""
        return self.most_matches(entrants)

    def planned_stages(self, entrants: int) -> int:
        """How often the workers all wait for the slowest match."""
        return 1

    @abstractmethod
    def next_fixtures(self, field: Draw, results: Iterable[Result], scheduled: int) -> Iterator[Fixture]:
        """Those after the first `scheduled`, in playing order, as far as these results settle them.

        `results` are in playing order with no gap, and cost nothing unless they are read. If there is no
        fixture even with all the results in, the tournament is over.
        """

    def standings(self, field: Draw, results: Sequence[Result]) -> Standings:
        return rank(self.game, results, field.remaining)
