"""The first bot that an author edits."""

from engines.parts import part_path
from engines.protocol import Game, State


def starter_source(game: Game[State]) -> str:
    """A game that brings no starter of its own begins from its anchor's source."""
    path = part_path(game.starter) if game.starter else part_path(game.house) / f"{game.anchor}.py"
    return path.read_text(encoding="utf-8", errors="replace")


def tutorial_text(game: Game[State]) -> str:
    """The Markdown file beside its starter, with the code that its docs teach. Empty if there is none."""
    path = part_path(game.starter).with_suffix(".md") if game.starter else None
    return path.read_text(encoding="utf-8", errors="replace") if path and path.is_file() else ""
