"""The engine of Run, a board game by Reiner Knizia. A position is a `Run`.

`CELLS` has all 39 cells, from a1 to k7. `ROWS[row]` is the bitboard of a row, from 1 to 7.
`engines.run.encoding` turns a position into arrays, and `engines.run.batch` plays many games at once.
"""

from engines.run.actions import Action
from engines.run.board import CELLS, ROWS, Cell, ahead, around, cells_of, distance, neighbours
from engines.run.game import RunGame as _RunGame
from engines.run.state import Hand, Run

GAME = _RunGame()

__all__ = [
    "CELLS",
    "GAME",
    "ROWS",
    "Action",
    "Cell",
    "Hand",
    "Run",
    "ahead",
    "around",
    "cells_of",
    "distance",
    "neighbours",
]
