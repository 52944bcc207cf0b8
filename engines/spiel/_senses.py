"""Reads what OpenSpiel shows of a state. Each game offers only some of it."""

import re

import numpy
import pyspiel
from numpy.typing import NDArray

from engines.spiel.catalogue import TELLTALE_CELLS, TELLTALE_TEXTS, is_open, load

Array = NDArray[numpy.float32]

_COLOUR_CODE = r"\x1b\[[0-9;]*m"
# A view must fit in one request to a bot, so a very long account loses its beginning.
_LONGEST_ACCOUNT = 20_000


def _cleaned(text: str, telltale: str = "") -> str:
    return re.sub(f"{_COLOUR_CODE}|{telltale}" if telltale else _COLOUR_CODE, "", text).strip("\n")


def board(name: str, state: pyspiel.State) -> str:
    """Draws the whole state, secrets included. Two games print as one line, and draw a board on request."""
    return _cleaned(state.debug_string() if name in ("crazyhouse", "shogi") else str(state))


def information_state(name: str, state: pyspiel.State, seat: int) -> str:
    if not load(name).get_type().provides_information_state_string:
        return ""
    return _cleaned(state.information_state_string(seat), TELLTALE_TEXTS.get(name, ""))[-_LONGEST_ACCOUNT:]


def observation(name: str, state: pyspiel.State, seat: int) -> str:
    if not load(name).get_type().provides_observation_string:
        return information_state(name, state, seat)
    return _cleaned(state.observation_string(seat), TELLTALE_TEXTS.get(name, ""))


def _recalls(game: pyspiel.Game) -> bool:
    # Where something is hidden the past matters, and only the information state holds it.
    return not is_open(game) and game.get_type().provides_information_state_tensor


def array_shape(name: str) -> tuple[int, ...]:
    """The shape is empty for a game that has no array."""
    game = load(name)
    if _recalls(game):
        return tuple(game.information_state_tensor_shape())
    return tuple(game.observation_tensor_shape()) if game.get_type().provides_observation_tensor else ()


def array(name: str, state: pyspiel.State, seat: int) -> Array | None:
    if not (shape := array_shape(name)):
        return None
    read = state.information_state_tensor if _recalls(load(name)) else state.observation_tensor
    values = numpy.array(read(seat), numpy.float32)
    values[TELLTALE_CELLS.get(name, [])] = 0
    return values.reshape(shape)
