"""The first bot that an author edits."""

from engines.parts import part_path
from engines.protocol import Game, State


def starter_source(game: Game[State]) -> str:
    """A game that brings no starter of its own begins from its anchor's source."""
    path = part_path(game.starter) if game.starter else part_path(game.house) / f"{game.anchor}.py"
    return path.read_text(encoding="utf-8", errors="replace")
