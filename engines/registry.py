"""Finds the games: every module or package here that names a `GAME`."""

import pkgutil
from functools import cache
from importlib import import_module
from pathlib import Path

from engines.protocol import Game, State

# These hold no game, and `envs` needs an optional extra.
_NOT_GAMES = {"envs", "protocol", "registry"}


class UnknownGame(ValueError):
    pass


@cache
def all_games() -> dict[str, Game[State]]:
    """By name, duels first."""
    names = {module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])} - _NOT_GAMES
    modules = [import_module(f"engines.{name}") for name in sorted(names)]
    games = [module.GAME for module in modules if hasattr(module, "GAME")]
    return {game.name: game for game in sorted(games, key=lambda game: game.is_coop)}


def find_game(name: str) -> Game[State]:
    """The game of that name, however it is spelt: `Multi-Stacks` finds `multistacks`."""
    games = all_games()
    game = games.get(name) or games.get("".join(filter(str.isalnum, name)).lower())
    if game is None:
        raise UnknownGame(f"There is no game called {name[:40]!r}. The games are: {', '.join(games)}.")
    return game
