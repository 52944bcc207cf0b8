"""Turns positions and actions of Run into NumPy arrays, for machine learning.

The batch engine and the PettingZoo environment use the same arrays, so a bot can compute what its network
saw in training. `ACTIONS` has the texts of all 261 actions, by number. `PLANES` names the 15 planes of an
observation. The numbers and the layout never change.
"""

import numpy as np
from numpy.typing import NDArray

from engines.run.actions import Action
from engines.run.board import CELLS
from engines.run.notation import COWBOYS, COWS
from engines.run.state import Run

__all__ = ["ACTIONS", "PLANES", "action_number", "legal_mask", "observe"]

# An action's number is its place here. Trained weights depend on it, so the order never changes.
ACTIONS: tuple[str, ...] = tuple(sorted({str(action) for action in Action._made}))
_NUMBERS = {text: number for number, text in enumerate(ACTIONS)}

PLANES = (
    "my cows",
    "my cowboys",
    "their cows",
    "their cowboys",
    "my cows in hand",
    "my cowboys in hand",
    "their cows in hand",
    "their cowboys in hand",
    "my score",
    "their score",
    "I am brown",
    "I am to act",
    "a cow action is due",
    "a cowboy action is due",
    "a piece was placed this turn",
)
_FULL_SCALE = np.array([COWS, COWBOYS, COWS, COWBOYS, COWS, COWS, 1, 1, 1, 1, 1], dtype=np.float32)

# By phase, the last three planes.
_PHASE_FLAGS = {
    "opening": (1, 1, 0),
    "new": (1, 1, 0),
    "cow": (1, 0, 0),
    "cow*": (1, 0, 1),
    "cowboy": (0, 1, 0),
    "cowboy*": (0, 1, 1),
    "over": (0, 0, 0),
}

_SQUARES = [(cell.row - 1) * 11 + cell.column for cell in CELLS]
_IS_CELL = np.isin(np.arange(7 * 11), _SQUARES).astype(np.float32)
# The squares between cells read a bit that no bitboard sets.
_BIT_OF_SQUARE = np.full(7 * 11, 63)
_BIT_OF_SQUARE[_SQUARES] = [cell.number for cell in CELLS]


def action_number(action: str) -> int:
    """Returns the index in `ACTIONS` of an action, or of its exact text."""
    if action not in _NUMBERS:
        raise ValueError(f"{action!r} is not an action of Run.")
    return _NUMBERS[action]


def legal_mask(state: Run) -> NDArray[np.bool_]:
    """Returns an array with an entry for each action number, which is true if that action is legal."""
    mask = np.zeros(len(ACTIONS), dtype=np.bool_)
    mask[[_NUMBERS[action] for action in state.legal_actions()]] = True
    return mask


def observe(state: Run, seat: int | None = None) -> NDArray[np.float32]:
    """Returns the position as an array of shape (15, 7, 11), indexed `[plane, cell.row - 1, cell.column]`.

    "My" in `PLANES` means the player `seat`, by default the player who acts next. Values run from 0 to 1.
    The board is never turned round: row 1 is White's start row for both players.
    """
    me = state.player if seat is None else seat
    boards = [*state.bitboards(me), *state.bitboards(1 - me)]
    counts = [*state.hand(me), *state.hand(1 - me), state.scores[me], state.scores[1 - me]]
    flags = [me, me == state.player, *_PHASE_FLAGS[state.phase]]
    planes = _planes(np.array([boards], dtype=np.uint64), np.array([counts + flags], dtype=np.uint8))
    return planes.reshape(planes.shape[1:])


def _unpack(bitboards: NDArray[np.uint64]) -> NDArray[np.uint8]:
    """Each row's bitboards as 64 zeros and ones apiece."""
    return np.unpackbits(np.ascontiguousarray(bitboards, "<u8").view(np.uint8), axis=1, bitorder="little")


def _planes(boards: NDArray[np.uint64], numbers: NDArray[np.uint8]) -> NDArray[np.float32]:
    games = len(boards)
    planes = np.empty((games, len(PLANES), 7 * 11), dtype=np.float32)
    planes[:, :4] = _unpack(boards).reshape(games, 4, 64).take(_BIT_OF_SQUARE, axis=2)
    np.multiply((numbers / _FULL_SCALE)[:, :, None], _IS_CELL, out=planes[:, 4:])
    return planes.reshape(games, len(PLANES), 7, 11)
