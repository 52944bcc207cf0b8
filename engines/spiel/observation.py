"""What one seat knows of a game with secrets. It is plain data, with no way back to the position."""

import json
from contextlib import suppress
from dataclasses import astuple, dataclass, replace
from functools import cached_property
from math import prod
from typing import NoReturn

import numpy

from engines.spiel import _senses
from engines.spiel._actions import Choices
from engines.spiel._packing import pack, unpack
from engines.spiel.catalogue import OPEN_ACTIONS, load
from engines.spiel.position import Position

PREFIX = "view:"
_BYTES_PER_CELL = 4


@dataclass(frozen=True)
class Observation(Choices):
    """Only the seat to act has the information state, the array and the legal actions."""

    name: str
    """OpenSpiel's name for the game."""

    player: int
    """The seat to act."""

    is_over: bool

    public_moves: tuple[int, ...] = ()
    """OpenSpiel's numbers for all seats' actions so far. It is empty in a game that hides any action."""

    observation: str = ""
    """OpenSpiel's text of what this seat sees now."""

    information_state: str = ""
    """OpenSpiel's text of all that this seat has seen so far. It is empty if the game has no such text."""

    _packed_array: str = ""
    _legal: tuple[tuple[str, int], ...] = ()

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return dict(self._legal)

    @property
    def array(self) -> _senses.Array | None:
        """What this seat knows, as a NumPy array. It is None if the game has no array."""
        if not self._packed_array:
            return None
        values = numpy.frombuffer(unpack(self._packed_array), numpy.float32)
        return values.reshape(_senses.array_shape(self.name)).copy()

    def apply(self, action: str) -> NoReturn:
        """This game has secrets, so a bot cannot see what an action leads to."""
        raise ValueError(
            "state.apply does not work in this game, because a bot cannot see the other players' secrets. "
            "Base your choice on state.observation, state.information_state or state.array."
        )

    def __str__(self) -> str:
        return PREFIX + pack(json.dumps(astuple(self)[1:], ensure_ascii=False).encode())


def public_view(position: Position) -> Observation:
    history = position._state.full_history() if position.name in OPEN_ACTIONS else []
    numbers = tuple(move.action for move in history if move.player >= 0)
    return Observation(position.name, position.player, position.is_over, numbers)


def observe(position: Position, seat: int) -> Observation:
    name, state = position.name, position._state
    view = replace(public_view(position), observation=_senses.observation(name, state, seat))
    if position.is_over or seat != position.player:
        return view
    array = position.array
    return replace(
        view,
        information_state=_senses.information_state(name, state, seat),
        _packed_array="" if array is None else pack(array.tobytes()),
        _legal=tuple(position._numbers.items()),
    )


def parse_observation(name: str, text: str) -> Observation:
    with suppress(ValueError, TypeError, OverflowError, RecursionError):
        match json.loads(unpack(text.strip().removeprefix(PREFIX))):
            case [
                int(player),
                bool(is_over),
                list(public),
                str(seen),
                str(recalled),
                str(packed),
                list(legal),
            ]:
                numbers = tuple(map(int, public))
                actions = tuple((str(action), int(number)) for action, number in legal)
                fits = not packed or len(unpack(packed)) == _BYTES_PER_CELL * prod(_senses.array_shape(name))
                if fits and player in range(load(name).num_players()):
                    return Observation(name, player, is_over, numbers, seen, recalled, packed, actions)
    raise ValueError("This text is not a player's view of this game. Copy the whole line again.")
