"""The files that a game brings for its pages."""

from pathlib import Path

from engines.parts import part_path
from engines.registry import all_games


def page_part(game: str, name: str) -> Path | None:
    """None if the game has no such file or folder, or is not installed."""
    found = all_games().get(game)
    path = part_path(found.pages) / name if found and found.pages else None
    return path if path and path.exists() else None


def static_folder(game: str) -> str:
    """Where its `static` appears among the arena's own files. It is one level down, for `../dom.js`."""
    return f"game-{game}"
