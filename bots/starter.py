"""The first bot that an author edits."""

from pathlib import Path

from bots.house import house_bundle
from engines.registry import find_game


def starter_source(game: str) -> str:
    """A game that brings no starter of its own begins from its anchor's source."""
    path = Path(__file__).parent / "starters" / f"{game}.py"
    if path.exists():
        return path.read_text(encoding="utf-8")
    anchor = find_game(game).anchor
    return house_bundle(game, anchor).sources()[f"{anchor}.py"]
