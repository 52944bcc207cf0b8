"""The first bot that an author edits."""

from engines.protocol import Game, State
from engines.registry import part_path


def starter_source(game: Game[State]) -> str:
    """A game that brings no starter of its own begins from its anchor's source."""
    path = part_path(game.starter) if game.starter else part_path(game.house) / f"{game.anchor}.py"
    return path.read_text(encoding="utf-8")
