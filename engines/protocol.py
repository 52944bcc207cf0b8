"""Every game keeps to this protocol, so the rest of the arena needs to know no game by name.

docs/game-makers/engine.md introduces it. A seat is a player's number, from 0, and a match is one game played.
"""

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
    """A position is immutable, hashable, equal by value and picklable, and `str(state)` is one line.

    Replays store that line and the actions, so a game must stay able to read both. The legal actions are
    distinct lines of up to 200 characters. Every match must end.
    """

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

    # The name has up to 40 small letters, digits and _. Bots give it as their `game`.
    name: str
    title: str
    summary: str
    mode: Mode
    # Raise this whenever a change of the rules could alter a match. Matches of another version leave the
    # ratings and show no board. A worker with another version than the site leaves the game to other workers.
    rules_version = 1
    # In a duel, each seat plays for this side. Two against two is (0, 1, 0, 1). A side's seats are copies of
    # one bot, which share no memory.
    sides: tuple[int, ...] = (0, 1)
    # `setup` is given one of these names, of up to 20 characters, or "" for the standard game.
    variants: tuple[str, ...] = ()
    # A co-op game that a lower limit makes harder maps every table to its limit, and names what is limited.
    # These tables may have further variants, which people ask for by their limit. Without limits, people
    # name a table by its variant, as in `--table 3:tight`.
    limits: Mapping[Table, int] = {}
    limited = ""
    # This house bot's rating is fixed at 1500. Every rating depends on it, so a site keeps the source that it
    # saw first, until `rules_version` rises.
    anchor: str
    # This many random actions begin each deal. Without luck or an opening, two bots would repeat one match.
    opening_length = 0
    # This plural names what scores count, or in a co-operative game what is left over.
    unit = "points"
    # Set the singular here if dropping the "s" would be wrong, as for "matches" or "dice".
    unit_of_one = ""
    # False in what a site remembers of a game that it no longer has.
    is_installed = False
    # A seat may not learn all that the other seats do.
    hides_actions = False

    @cached_property
    def table_sizes(self) -> tuple[int, ...]:
        """A game that is no duel sets its numbers of seats here. Tournaments default to the smallest."""
        return (len(self.sides),)

    @property
    def is_coop(self) -> bool:
        return self.mode is Mode.COOP

    @property
    def tables(self) -> list[Table]:
        variants = ("", *self.variants)
        return list(self.limits) or [Table(size, name) for size in self.table_sizes for name in variants]

    def seat_name(self, seat: int) -> str:
        """Names a player for people, who count from 1."""
        return f"player {seat + 1}"

    def action_in_words(self, action: str) -> str:
        """Words an action as the board shows it: "give 2♠ to player 4" for `give 2S 3`.

        The words stand in lists of actions and on buttons, and between quotation marks in sentences.
        Any other text, such as what `seen_by` returns, may be given too, and is best returned as it is.
        """
        return action

    def left_in_words(self, count: int) -> str:
        """Words what a team that lost had left over. The words follow "Lost, with"."""
        return self.amount(count)

    def unit_for(self, count: float) -> str:
        is_one = score_text(count) == "1"
        return (self.unit_of_one or re.sub(r"s\b", "", self.unit, count=1)) if is_one else self.unit

    def amount(self, count: float) -> str:
        """As in "1 point" and "2 points"."""
        return f"{score_text(count)} {self.unit_for(count)}"


class Game(GameInfo, ABC, Generic[S]):
    """The rules. A package names an instance in the entry-point group `bot_arena.games`.

    Its other parts are named by dotted path, so that an engine imports none of them. Every seat may read
    the engine's module or package, so they lie outside it. For an engine of several files, name a package
    with the instance in its `__init__.py`. Any other `__init__.py` must import nothing. An engine should do
    its own imports at its top.
    """

    is_installed = True
    # This package has one file for each house bot. The first line of a bot's docstring is its summary.
    house: str
    # Authors start from this module, or by default from the anchor's source.
    starter = ""
    # This package may hold rules.html, rulings.html, crib.html, static/board.js and static/board.css.
    pages = ""
    # This module has a function `analyse`, as `bots.analysts` describes.
    analyst = ""
    # The engine imports these packages besides NumPy. The game's own bots can import them, and no others can.
    libraries: tuple[str, ...] = ()
    # `arena game calibrate` writes the house bots' fixed ratings to this file beside them. Until then, a site
    # rates them as it rates uploads.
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
        """Returns the first position. All of the match's luck is drawn here, from `rng`."""

    @abstractmethod
    def parse(self, text: str) -> S:
        """Returns the state or view that prints as `text`, or raises `ValueError`.

        Authors can start a test from any text that this accepts, so refuse one that would not end soon.
        """

    @abstractmethod
    def outcome(self, state: S) -> Outcome:
        """Returns the result of a finished match. Scores may be negative, or floats."""

    @abstractmethod
    def picture(self, state: S) -> dict[str, object]:
        """Returns what the drawing of a state or a view needs, as JSON values."""

    def forfeit(self, seat: int) -> Outcome:
        """Returns the result when that seat's bot crashes, runs out of time or acts illegally.

        The result must be no better for the bot than playing on. A free-for-all needs no such method.
        """
        raise NotImplementedError

    def players_in(self, state: S) -> int:
        """Counts the seats of a match from this position. Define it if there are several `table_sizes`."""
        return max(self.table_sizes)

    def view(self, state: S) -> S:
        """Returns what everyone may know, spectators too: the position with the secrets blanked out.

        A view keeps the promises of a position, and its pickle stays under 60 KB. Never show the hand of the
        seat to act here, or a person would see the bot's cards while it thinks.
        """
        return state

    def view_for(self, state: S, seat: int) -> S:
        """Returns what that seat may know, whoever is to act. A game that defines this must define `view`.

        The seat to act has the same legal actions in its view as in the state. With this method, a finished
        replay shows everything, and can be watched as one seat saw it. Without it, a replay shows `view`.
        """
        return self.view(state)

    def seen_by(self, state: S, action: str, seat: int) -> str | None:
        """Returns what that seat learns of another seat's action in `state`: its entry in `Bot.history`."""
        return None if self.has_private_views else action

    def reshuffle(self, state: S, rng: Random) -> S:
        """Returns a whole position with the same `view`, and all else drawn afresh. It may get a view."""
        return state

    def reshuffle_for(self, state: S, seat: int, rng: Random) -> S:
        """Returns a whole position with the same view for that seat, and all else drawn afresh.

        It may be given that very view. If a game has `view_for` and lacks this method, no one can play on
        from a position of its replays.
        """
        return self.reshuffle(state, rng)

    def effect_in_words(self, state: S, action: str) -> str:
        """Says what a legal action does, if its words do not show that: "takes the queen".

        An analysis writes it after the action, as in: “c1 to g5”, which takes the queen.
        """
        return ""

    def swing(self, state: S) -> float:
        """Guesses from -1 to 1 how well seat 0 or the team stands, for a replay that has no analysis."""
        return 0.0

    def winnable(self, states: Sequence[S]) -> list[bool | None]:
        """Says for each position of a co-operative match whether the team could still win; None if unknown.

        It runs when a replay is first opened, so keep it quick. An analysis takes its place.
        """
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
