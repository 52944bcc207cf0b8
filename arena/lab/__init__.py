"""Plays games and draws boards from Python: in a script, a test or a notebook."""

from arena.lab._playing import play, play_many
from arena.lab._showing import Board, Match, board, save

__all__ = ["Board", "Match", "board", "play", "play_many", "save"]
