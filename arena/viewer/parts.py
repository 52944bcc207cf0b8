"""The files that a game brings for its pages."""

from contextlib import suppress
from pathlib import Path

from engines.parts import part_path
from engines.registry import all_games


def page_part(game: str, name: str) -> Path | None:
    """None if the game has no such file or folder, or is not installed."""
    found = all_games().get(game)
    with suppress(ModuleNotFoundError):  # It was uninstalled while the site ran.
        if found and found.pages and (path := part_path(found.pages) / name).exists():
            return path
    return None


def static_folder(game: str) -> str:
    """Where its `static` appears among the arena's own files. It is one level down, for `../dom.js`."""
    return f"game-{game}"
