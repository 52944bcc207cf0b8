"""Run, by Reiner Knizia. `engines.run.batch` plays many games at once, and needs NumPy."""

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
