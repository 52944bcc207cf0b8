"""The files that a game brings for its pages."""

from contextlib import suppress
from pathlib import Path

from engines.parts import part_path
from engines.registry import all_games


def page_part(game: str, name: str) -> Path | None:
    """Returns the path of a game's file or folder, or None if it is missing or the game is not installed."""
    found = all_games().get(game)
    with suppress(ModuleNotFoundError):  # The game was uninstalled while the site ran.
        if found and found.pages and (path := part_path(found.pages) / name).exists():
            return path
    return None


def static_folder(game: str) -> str:
    """Names the folder that serves a game's `static` files. It is one level down, so `../dom.js` works."""
    # Django serves a folder under one name only, so games that share their pages use the first one's.
    games = all_games()
    return "game-" + next(name for name, other in games.items() if other.pages == games[game].pages)
