"""What every game promises, so that the rest of the arena needs to know none by name."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from random import Random
from typing import Generic, NamedTuple, Protocol, Self, TypeVar


class IllegalAction(ValueError):
    """An action that the rules forbid. The message names the rule and what is legal."""


class State(Protocol):
    """A position: immutable, hashable, equal by value, picklable, and one line as `str(state)`."""

    @property
    def player(self) -> int:
        """The seat to act."""

    @property
    def is_over(self) -> bool: ...

    def legal_actions(self) -> Sequence[str]:
        """In a stable order, and empty only once the game is over. An action is a `str`: its text."""

    def action(self, text: str) -> str:
        """The legal action with this text, letter case and spacing aside, or `IllegalAction`."""

    def apply(self, action: str) -> Self:
        """The next state. Plain text is checked; the engine's own action objects may be trusted."""


class Mode(StrEnum):
    DUEL = "duel"  # Two sides play, and the higher score wins.
    COOP = "coop"  # All seats win or lose together.
    FREE_FOR_ALL = "free_for_all"  # Three to eight seats play, each for itself, and are placed by score.


# A whole score stays whole, in JSON too.
Score = int | float


def as_score(number: float) -> Score:
    """Drops what a sum of fractions, or a database's column, has added to a score."""
    rounded = round(float(number), 6)
    return int(rounded) if rounded.is_integer() else rounded


def score_text(score: float) -> str:
    rounded = float(f"{score:.3g}") if abs(score) < 1 else round(score, 2)
    return f"{as_score(rounded):f}".rstrip("0").rstrip(".")


@dataclass(frozen=True, slots=True)
class DuelOutcome:
    # Each side has a score.
    scores: tuple[Score, Score]

    def __post_init__(self) -> None:
        object.__setattr__(self, "scores", tuple(map(as_score, self.scores)))

    @property
    def winner(self) -> int | None:
        first, second = self.scores
        return None if first == second else int(second > first)


@dataclass(frozen=True, slots=True)
class CoopOutcome:
    won: bool
    # How much was left over, in the game's `unit`. Less is better.
    left: int


@dataclass(frozen=True, slots=True)
class RankedOutcome:
    # Each seat has a score, and higher is better.
    scores: tuple[Score, ...]
    # The best place is 1, and equal scores share a place. A game leaves the places to be worked out.
    places: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "scores", tuple(map(as_score, self.scores)))
        object.__setattr__(self, "places", tuple(self.places) or places_by(self.scores))


def places_by(merits: Sequence[float]) -> tuple[int, ...]:
    return tuple(1 + sum(other > own for other in merits) for own in merits)


Outcome = DuelOutcome | CoopOutcome | RankedOutcome

S = TypeVar("S", bound=State)


class Table(NamedTuple):
    """What `Game.setup` is asked for. In a co-operative game it is the team's opponent."""

    players: int
    variant: str = ""


class GameInfo:
    """What a game says of itself. Lists, standings and formats need no more than this."""

    name: str
    title: str
    summary: str
    mode: Mode
    # Raised whenever a change of the rules could alter a match: workers and the site must agree on it.
    rules_version = 1
    # In a duel, each seat plays for this side. Two against two is (0, 1, 0, 1).
    sides: tuple[int, ...] = (0, 1)
    # Besides the standard game, whose variant is "".
    variants: tuple[str, ...] = ()
    # For a game that a lower limit makes harder: every table with its limit, and what is limited.
    # These tables may have further variants, which people ask for by their limit.
    limits: Mapping[Table, int] = {}
    limited = ""
    # The house bot pinned at 1500.
    anchor: str
    # This many random actions begin each deal.
    opening_length = 0
    # What scores count, or in a co-operative game what is left over.
    unit = "points"
    # For one of them, where dropping the "s" of the first word that has one would be wrong.
    unit_of_one = ""
    # False in what a site remembers of a game that it no longer has.
    is_installed = False
    # A seat may not learn all that the other seats do.
    hides_actions = False

    @cached_property
    def table_sizes(self) -> tuple[int, ...]:
        """A game that is no duel sets its numbers of seats here."""
        return (len(self.sides),)

    @property
    def is_coop(self) -> bool:
        return self.mode is Mode.COOP

    @property
    def tables(self) -> list[Table]:
        variants = ("", *self.variants)
        return list(self.limits) or [Table(size, name) for size in self.table_sizes for name in variants]

    def seat_name(self, seat: int) -> str:
        return f"seat {seat}"

    def unit_for(self, count: float) -> str:
        is_one = score_text(count) == "1"
        return (self.unit_of_one or re.sub(r"s\b", "", self.unit, count=1)) if is_one else self.unit

    def amount(self, count: float) -> str:
        """As in "1 point" and "2 points"."""
        return f"{score_text(count)} {self.unit_for(count)}"


class Game(GameInfo, ABC, Generic[S]):
    """The rules. A package names an instance in the entry-point group `bot_arena.games`.

    Its other parts are named by dotted path, so that an engine imports none of them. Every seat may read
    the engine's module or package, so they lie outside it.
    """

    is_installed = True
    # A package with one file for each house bot.
    house: str
    # The module that authors start from. By default, the anchor's.
    starter = ""
    # A package that may hold rules.html, rulings.html, crib.html, static/board.js and static/board.css.
    pages = ""
    # A module with a function `analyse`, as `bots.analysts` describes.
    analyst = ""
    # The engine imports these packages besides NumPy. The game's own bots can import them, and no others can.
    libraries: tuple[str, ...] = ()
    # This file, among the house bots, holds their fixed ratings.
    ratings_file = "ruler.json"

    def __init_subclass__(cls, **options: object) -> None:
        super().__init_subclass__(**options)
        cls.hides_actions = cls.view_for is not Game.view_for or cls.seen_by is not Game.seen_by

    @property
    def has_private_views(self) -> bool:
        return type(self).view_for is not Game.view_for

    @property
    def can_play_on(self) -> bool:
        """Tells whether a new match can begin at a position of a replay, where every secret is out."""
        return not self.has_private_views or type(self).reshuffle_for is not Game.reshuffle_for

    @abstractmethod
    def setup(self, rng: Random, players: int, variant: str) -> S:
        """The first position. All of the match's luck is drawn here."""

    @abstractmethod
    def parse(self, text: str) -> S:
        """The state or view that prints as `text`, or `ValueError`."""

    @abstractmethod
    def outcome(self, state: S) -> Outcome:
        """The result of a finished match."""

    @abstractmethod
    def picture(self, state: S) -> dict[str, object]:
        """What the drawing of a state or a view needs, as JSON values."""

    def forfeit(self, seat: int) -> Outcome:
        """The result when `seat` faults: never better for it than playing on. A free-for-all needs none."""
        raise NotImplementedError

    def players_in(self, state: S) -> int:
        """How many seats a match from this position needs. Seats that never act do no harm."""
        return max(self.table_sizes)

    def view(self, state: S) -> S:
        """What everyone may know."""
        return state

    def view_for(self, state: S, seat: int) -> S:
        """What that seat may know. The seat to act has the same legal actions in its view as in the state."""
        return self.view(state)

    def seen_by(self, state: S, action: str, seat: int) -> str | None:
        """What that seat learns of another seat's action, taken in `state`: its entry in `Bot.history`."""
        return None if self.has_private_views else action

    def reshuffle(self, state: S, rng: Random) -> S:
        """The same view, with whatever it hides drawn afresh."""
        return state

    def reshuffle_for(self, state: S, seat: int, rng: Random) -> S:
        """The same view for that seat, with all else drawn afresh. It may be given that very view."""
        return self.reshuffle(state, rng)

    def swing(self, state: S) -> float:
        """A quick guess from -1 to 1 at how well seat 0, or the team, stands."""
        return 0.0

    def winnable(self, states: Sequence[S]) -> list[bool | None]:
        """For each position of one co-operative match, whether the team could still win; None if unknown."""
        return [None] * len(states)


def history_entry(game: Game[S], state: S, action: str, seat: int) -> str | None:
    """Returns plain text, since an engine's own action object may carry more than a seat may know."""
    seen = action if state.player == seat else game.seen_by(state, action, seat)
    return None if seen is None else str(seen)


def history_for(game: Game[S], states: Sequence[S], actions: Sequence[str], seat: int) -> list[str | None]:
    """Returns the actions as that seat learnt of them. Each was taken in the state with its index."""
    if not game.hides_actions:
        return list(actions[: len(states)])
    return [history_entry(game, state, action, seat) for state, action in zip(states, actions, strict=False)]
