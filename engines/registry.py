"""Finds the games, through the entry points of the installed packages."""

import pkgutil
import re
import sys
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from engines.protocol import Game, Mode, State

GROUP = "bot_arena.games"
_REQUIRED = ("name", "title", "summary", "mode", "anchor", "house")


class UnknownGame(ValueError):
    pass


class Plugins(NamedTuple):
    """Each of these is by the game's name."""

    games: dict[str, Game[State]]
    # As in the entry points: `module:attribute`.
    engines: dict[str, str]
    # Why a game could not be loaded. It counts as not installed, and the others play on.
    problems: dict[str, str]


_plugins: Plugins | None = None


def plugins() -> Plugins:
    return _plugins or _discover()


def all_games() -> dict[str, Game[State]]:
    """By name, duels first."""
    return plugins().games


def find_game(name: str) -> Game[State]:
    """The game of that name, however it is spelt: `Multi-Stacks` finds `multistacks`."""
    games, _, problems = plugins()
    if game := games.get(name) or games.get("".join(filter(str.isalnum, name)).lower()):
        return game
    raise UnknownGame(
        problems.get(name) or f"There is no game called {name[:40]!r}. The games are: {', '.join(games)}."
    )


def part_path(dotted: str) -> Path:
    """A package's folder or a module's file. It is not imported."""
    spec = find_spec(dotted)
    if spec is None:
        raise ModuleNotFoundError(f"No module named {dotted!r}")
    return Path(next(iter(spec.submodule_search_locations or [spec.origin or ""])))


def engine_paths() -> dict[str, Path]:
    """By the name of each engine's module, its file or its package's folder."""
    modules = (sys.modules[engine.partition(":")[0]] for engine in plugins().engines.values())
    return {
        module.__name__: Path(next(iter(getattr(module, "__path__", [module.__file__]))))
        for module in modules
    }


def load(engines: Mapping[str, str], with_parts: bool = False) -> Plugins:
    """Use just these games from now on. A seat is told them, since it cannot see what is installed."""
    global _plugins
    games, problems = [], {}
    for name, engine in sorted(engines.items()):
        try:
            game = _checked(name, pkgutil.resolve_name(engine))
            if with_parts:
                _check_parts(game, engine.partition(":")[0])
            games.append(game)
        except Exception as error:
            problems[name] = (
                f"The game {name} cannot be loaded from {engine}. {type(error).__name__}: {error}"
            )
    games.sort(key=lambda game: game.is_coop)
    _plugins = Plugins(
        {game.name: game for game in games}, {game.name: engines[game.name] for game in games}, problems
    )
    return _plugins


def _discover() -> Plugins:
    # Imported here, since it would make every seat larger.
    from importlib.metadata import entry_points

    # Ours come last, so that no package takes over the name, and with it the results, of one of them.
    points = sorted(entry_points(group=GROUP), key=lambda point: point.value.startswith("engines."))
    found = load({point.name: point.value for point in points}, with_parts=True)
    for point in points:
        if found.engines.get(point.name, point.value) != point.value:
            found.problems[point.value] = f"{point.value} is left out: another game is called {point.name}."
    return found


def _checked(name: str, game: object) -> Game[State]:
    if not isinstance(game, Game):
        raise TypeError("The entry point must name an instance of engines.protocol.Game.")
    if missing := [attribute for attribute in _REQUIRED if not hasattr(game, attribute)]:
        raise TypeError(f"Its class lacks {', '.join(missing)}.")
    if game.name != name or not re.fullmatch("[a-z][a-z0-9_]{0,39}", name):
        raise ValueError("Its name must be the entry point's, of up to 40 small letters, digits and _.")
    if not isinstance(game.mode, Mode):
        raise TypeError("Its mode must be Mode.DUEL or Mode.COOP.")
    if not game.is_coop and tuple(game.table_sizes) != (2,):
        raise ValueError("A duel has two seats. Leave out table_sizes.")
    return game


def _check_parts(game: Game[State], engine: str) -> None:
    for part in filter(None, (game.house, game.starter, game.pages)):
        if f"{part}.".startswith(f"{engine}."):
            raise ValueError(
                f"{part} lies inside the engine's package, which every bot can read. Move it out."
            )
        part_path(part)
    if not (part_path(game.house) / f"{game.anchor}.py").is_file():
        raise ValueError(f"Its anchor is missing: {game.house} has no {game.anchor}.py.")
