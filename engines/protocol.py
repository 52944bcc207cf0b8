"""What every game promises, so that the rest of the arena needs to know none by name."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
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
    DUEL = "duel"  # Two seats, and the higher score wins.
    COOP = "coop"  # All seats win or lose together.


@dataclass(frozen=True, slots=True)
class DuelOutcome:
    scores: tuple[int, int]

    @property
    def winner(self) -> int | None:
        first, second = self.scores
        return None if first == second else int(second > first)


@dataclass(frozen=True, slots=True)
class CoopOutcome:
    won: bool
    # How much was left over, in the game's `unit`. Less is better.
    left: int


Outcome = DuelOutcome | CoopOutcome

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
    table_sizes: tuple[int, ...] = (2,)
    # Besides the standard game, whose variant is "".
    variants: tuple[str, ...] = ()
    # For a game that a lower limit makes harder: every table with its limit, and what is limited.
    # These tables may have further variants, which people ask for by their limit.
    limits: Mapping[Table, int] = {}
    limited = ""
    # The house bot pinned at 1500.
    anchor: str
    # How many random actions begin a pair of duels.
    opening_length = 0
    # What scores count, or in a co-operative game what is left over.
    unit = "points"
    # For one of them, where dropping the "s" of the first word that has one would be wrong.
    unit_of_one = ""
    # False in what a site remembers of a game that it no longer has.
    is_installed = False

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
        return self.unit if count != 1 else self.unit_of_one or re.sub(r"s\b", "", self.unit, count=1)

    def amount(self, count: int) -> str:
        """As in "1 cow" and "2 cards left"."""
        return f"{count} {self.unit_for(count)}"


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
    def forfeit(self, seat: int) -> Outcome:
        """The result when `seat` faults: never better for it than playing on."""

    @abstractmethod
    def picture(self, state: S) -> dict[str, object]:
        """What the board drawing needs, as JSON values. It tells no more than the view does."""

    def players_in(self, state: S) -> int:
        """How many seats a match from this position needs. Seats that never act do no harm."""
        return max(self.table_sizes)

    def view(self, state: S) -> S:
        """What the seats may know."""
        return state

    def reshuffle(self, state: S, rng: Random) -> S:
        """The same view, with whatever it hides drawn afresh."""
        return state

    def swing(self, state: S) -> float:
        """A quick guess from -1 to 1 at how well seat 0, or the team, stands."""
        return 0.0

    def winnable(self, states: Sequence[S]) -> list[bool | None]:
        """For each position of one co-operative match, whether the team could still win; None if unknown."""
        return [None] * len(states)
