"""Reads what OpenSpiel shows of a state. Each game offers only some of it."""

import re

import numpy
import pyspiel
from numpy.typing import NDArray

from engines.spiel.catalogue import TELLTALE_ARRAYS, is_open, load

Array = NDArray[numpy.float32]

_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")
# A view must fit in one request to a bot, so a very long account loses its beginning.
_LONGEST_ACCOUNT = 20_000


def _uncoloured(text: str) -> str:
    return _COLOUR_CODE.sub("", text).strip("\n")


def board(state: pyspiel.State) -> str:
    """Draws the whole state, secrets included. Chess prints as one line, and draws its board on request."""
    return _uncoloured(getattr(state, "debug_string", state.to_string)())


def information_state(name: str, state: pyspiel.State, seat: int) -> str:
    if not load(name).get_type().provides_information_state_string:
        return ""
    return _uncoloured(state.information_state_string(seat))[-_LONGEST_ACCOUNT:]


def observation(name: str, state: pyspiel.State, seat: int) -> str:
    if not load(name).get_type().provides_observation_string:
        return information_state(name, state, seat)
    return _uncoloured(state.observation_string(seat))


def _recalls(game: pyspiel.Game) -> bool:
    # Where something is hidden the past matters, and only the information state holds it.
    return not is_open(game) and game.get_type().provides_information_state_tensor


def array_shape(name: str) -> tuple[int, ...]:
    """The shape is empty for a game that has no array."""
    game = load(name)
    if name in TELLTALE_ARRAYS:
        return ()
    if _recalls(game):
        return tuple(game.information_state_tensor_shape())
    return tuple(game.observation_tensor_shape()) if game.get_type().provides_observation_tensor else ()


def array(name: str, state: pyspiel.State, seat: int) -> Array | None:
    if not (shape := array_shape(name)):
        return None
    read = state.information_state_tensor if _recalls(load(name)) else state.observation_tensor
    return numpy.array(read(seat), numpy.float32).reshape(shape)
