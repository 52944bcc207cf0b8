"""Plays matches and draws boards from Python, in a script, a test or a notebook. See docs/python.md."""

from arena.lab._playing import play, play_many
from arena.lab._showing import Board, Match, board, save

__all__ = ["Board", "Match", "board", "play", "play_many", "save"]
