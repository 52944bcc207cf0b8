"""Finds the games, through the entry points of the installed packages."""

import pkgutil
import sys
import traceback
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from engines.protocol import Game, State

GROUP = "bot_arena.games"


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
    """By name. The arena's own come first, and then duels before co-operative games."""
    return plugins().games


def plain_name(name: str) -> str:
    return "".join(filter(str.isalnum, name)).lower()


def find_game(name: str) -> Game[State]:
    """The game of that name, however it is spelt: `Multi-Stacks` finds `multistacks`."""
    games, _, problems = plugins()
    if game := games.get(name) or games.get(plain_name(name)):
        return game
    raise UnknownGame(
        problems.get(name) or f"There is no game called {name[:40]!r}. The games are: {', '.join(games)}."
    )


def engine_paths() -> dict[str, Path]:
    """By the name of each engine's module, its file or its package's folder."""
    modules = (sys.modules[engine.partition(":")[0]] for engine in plugins().engines.values())
    return {
        module.__name__: Path(next(iter(getattr(module, "__path__", [module.__file__]))))
        for module in modules
    }


def _imported(name: str, engine: str) -> Game[State]:
    game: Game[State] = pkgutil.resolve_name(engine)
    return game


def load(engines: Mapping[str, str], checked: Callable[[str, str], Game[State]] = _imported) -> Plugins:
    """Use just these games from now on. A seat is told them, since it cannot see what is installed."""
    global _plugins
    games, problems = [], {}
    for name, engine in sorted(engines.items()):
        try:
            games.append(checked(name, engine))
        except (Exception, SystemExit) as error:
            problems[name] = f"The game {name} cannot be loaded from {engine}. {with_place(error)}"
    games.sort(key=lambda game: (not _is_ours(engines[game.name]), game.is_coop))
    _plugins = Plugins(
        {game.name: game for game in games}, {game.name: engines[game.name] for game in games}, problems
    )
    return _plugins


def with_place(error: BaseException) -> str:
    """The error, and the line that raised it."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {error} ({'/'.join(Path(frame.filename).parts[-2:])}:{frame.lineno})"


def _is_ours(engine: str) -> bool:
    return engine.startswith("engines.")


def _discover() -> Plugins:
    # Imported here, since they would make every seat larger.
    from importlib.metadata import entry_points

    from engines._inspection import inspected

    # Ours come last, so that no package takes over the name, and with it the results, of one of them.
    points = sorted(entry_points(group=GROUP), key=lambda point: _is_ours(point.value))
    found = load({point.name: point.value for point in points}, inspected)
    for point in points:
        if found.engines.get(point.name, point.value) != point.value:
            found.problems[point.value] = f"{point.value} is left out: another game is called {point.name}."
    return found
