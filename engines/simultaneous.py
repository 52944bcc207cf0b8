"""This module supports games in which all players move at once. It works in every mode.

A game says what each seat may do, and what happens once all have moved. The referee still asks one seat after
another, and each move stays hidden until the last is in. A bot's history never holds the others' moves: the
bot reads them in `Turn.last`.
"""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Generic, Protocol, Self, TypeVar
from urllib.parse import quote, unquote

from engines.protocol import Game, IllegalAction


class Position(Protocol):
    """The game between two turns: immutable, hashable, equal by value, picklable, and one line as text."""

    def choices(self, seat: int) -> Sequence[str]:
        """A seat with no choices sits the turn out. The match is over once no seat has any."""

    def after(self, moves: Mapping[int, str]) -> Self:
        """The next position, given the move of each seat that had choices."""


P = TypeVar("P", bound=Position)


@dataclass(frozen=True)
class Turn(Generic[P]):
    """The state of such a game. A bot looks ahead with `state.position.after(moves)`."""

    position: P
    # Each seat made this move in the turn before, or None if it made none.
    last: tuple[str | None, ...]
    # These seats move in this turn. They are stored, since a view may hide another seat's choices.
    movers: tuple[int, ...]
    # The first of the movers have chosen these moves. A view has None for each that it hides.
    chosen: tuple[str | None, ...] = ()

    @classmethod
    def begin(cls, position: P, last: tuple[str | None, ...]) -> Self:
        return cls(position, last, tuple(seat for seat in range(len(last)) if position.choices(seat)))

    @property
    def player(self) -> int:
        return self.movers[len(self.chosen)] if self.movers else 0

    @property
    def is_over(self) -> bool:
        return not self.movers

    @property
    def moves(self) -> dict[int, str | None]:
        """Each seat that has moved in this turn, with its move, or with None if that is hidden."""
        return dict(zip(self.movers, self.chosen, strict=False))

    def legal_actions(self) -> list[str]:
        return [] if self.is_over else list(self.position.choices(self.player))

    def action(self, text: str) -> str:
        legal = self.legal_actions()
        for action in legal:
            if action.lower().split() == str(text).lower().split():
                return action
        advice = f"Legal now: {', '.join(legal)}." if legal else "The game is over."
        raise IllegalAction(f"{str(text)[:40]!r} is not one of your moves. {advice}")

    def apply(self, action: str) -> Self:
        turn = replace(self, chosen=(*self.chosen, self.action(action)))
        if len(turn.chosen) < len(turn.movers):
            return turn
        moves = {seat: move for seat, move in turn.moves.items() if move is not None}
        if len(moves) < len(turn.movers):
            raise ValueError(
                "A view hides the other players' moves. Guess them, and call state.position.after(moves)."
            )
        return self.begin(self.position.after(moves), tuple(map(moves.get, range(len(self.last)))))

    def __str__(self) -> str:
        movers = "".join(map(str, self.movers))
        return f"{self.position} |{_as_text(self.last)}|{movers}|{_as_text(self.chosen)}"


class SimultaneousGame(Game[Turn[P]]):
    """A subclass writes `start`, `parse_position`, `outcome` and `picture`, and inherits the views."""

    # If this is false, no one learns the others' moves even afterwards, except from the position.
    shows_last_moves = True

    @abstractmethod
    def start(self, rng: Random, players: int, variant: str) -> P:
        """The first position. Later luck comes from a seed in it, which `visible` leaves out."""

    @abstractmethod
    def parse_position(self, text: str) -> P:
        """The position, or the visible part of one, that prints as `text`, or `ValueError`."""

    def visible(self, position: P, seat: int | None) -> P:
        """Blanks out the hands and the seed that this seat may not know. The seat None is a spectator."""
        return position

    def fill_in(self, position: P, rng: Random) -> P:
        """Returns a whole position, in which whatever `visible` blanked out is drawn afresh."""
        return position

    def setup(self, rng: Random, players: int, variant: str) -> Turn[P]:
        return Turn.begin(self.start(rng, players, variant), (None,) * players)

    def parse(self, text: str) -> Turn[P]:
        position, last, movers, chosen = text.rsplit("|", 3)
        seats = tuple(map(int, movers))
        turn = Turn(
            self.parse_position(position.removesuffix(" ")), _as_moves(last), seats, _as_moves(chosen)
        )
        if len(turn.last) not in self.table_sizes or list(seats) != sorted(
            {*seats} & {*range(len(turn.last))}
        ):
            raise ValueError(
                "The position must be followed by each player's last move, and the seats that move next."
            )
        if turn.chosen and len(turn.chosen) >= len(seats):
            raise ValueError(
                "Every seat has already moved in this turn. Give the next turn's position instead."
            )
        return turn

    def players_in(self, state: Turn[P]) -> int:
        return len(state.last)

    def view(self, state: Turn[P]) -> Turn[P]:
        return self.view_for(state, None)

    def view_for(self, state: Turn[P], seat: int | None) -> Turn[P]:
        last = (
            move if self.shows_last_moves or mover == seat else None for mover, move in enumerate(state.last)
        )
        chosen = (move if mover == seat else None for mover, move in state.moves.items())
        return Turn(self.visible(state.position, seat), tuple(last), state.movers, tuple(chosen))

    def reshuffle(self, state: Turn[P], rng: Random) -> Turn[P]:
        return self.reshuffle_for(state, None, rng)

    def reshuffle_for(self, state: Turn[P], seat: int | None, rng: Random) -> Turn[P]:
        view = self.view_for(state, seat)
        position = self.fill_in(view.position, rng)
        chosen = (move or rng.choice(position.choices(mover)) for mover, move in view.moves.items())
        return replace(view, position=position, chosen=tuple(chosen))


def _as_text(moves: Sequence[str | None]) -> str:
    return ";".join("?" if move is None else quote(move, safe=" ,:+") for move in moves)


def _as_moves(text: str) -> tuple[str | None, ...]:
    return tuple(None if move == "?" else unquote(move) for move in text.split(";") if move)
