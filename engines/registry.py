"""Finds the games, through the entry points of the installed packages."""

import os
import pkgutil
import sys
import traceback
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from engines.protocol import Game, State

GROUP = "bot_arena.games"
# OpenSpiel's games have no entry points. Each is an attribute of one module, made when it is asked for.
SPIEL_PREFIX, _SPIEL_MODULE = "spiel_", "engines.spiel"


class UnknownGame(ValueError):
    pass


class Plugins(NamedTuple):
    """The mappings are by the game's name."""

    games: dict[str, Game[State]]
    # As in the entry points: `module:attribute`.
    engines: dict[str, str]
    # Why a game could not be loaded. It counts as not installed, and the others play on.
    problems: dict[str, str]
    # A local command may ask for any game that is installed. A site and a seat keep to those that they have.
    may_grow: bool = False
    # A seat has only its own game, and knows the others by these names.
    other_names: Sequence[str] = ()


_plugins: Plugins | None = None


def plugins() -> Plugins:
    return _plugins or _discover()


def all_games() -> dict[str, Game[State]]:
    """Returns the games in the order of `ARENA_GAMES`. Without that setting, ours come first."""
    return plugins().games


def game_names() -> list[str]:
    return list(dict.fromkeys([*plugins().other_names, *all_games()]))


def plain_name(name: str) -> str:
    return "".join(filter(str.isalnum, name)).lower()


def name_meant(name: str, names: Sequence[str]) -> str | None:
    """Finds the name however it is spelt: `Multi-Stacks` finds `multistacks`."""
    return (
        name if name in names else next((one for one in names if plain_name(one) == plain_name(name)), None)
    )


def game_or_none(name: str) -> Game[State] | None:
    found = plugins()
    if game := found.games.get(name) or found.games.get(name_meant(name, list(found.games)) or ""):
        return game
    if found.may_grow and name not in found.problems and (engines := _engines_named([name], _installed())):
        _add(found, engines, _inspected)
        return found.games.get(next(iter(engines)))
    return None


def find_game(name: str) -> Game[State]:
    if game := game_or_none(name):
        return game
    listed = ", ".join(all_games())
    raise UnknownGame(
        plugins().problems.get(name) or f"There is no game called {name[:40]!r}. The games are: {listed}."
    )


def engine_module(game: str) -> str:
    return plugins().engines[game].partition(":")[0]


def engine_path(game: str) -> Path:
    """Returns the engine's file, or its package's folder."""
    module = sys.modules[engine_module(game)]
    return Path(next(iter(getattr(module, "__path__", [module.__file__]))))


def load(engines: Mapping[str, str], other_names: Sequence[str] = ()) -> None:
    """Uses just these games from now on. A seat is told its game, since it cannot see what is installed."""
    global _plugins
    _plugins = Plugins({}, {}, {}, other_names=other_names)
    _add(_plugins, engines, lambda name, engine: pkgutil.resolve_name(engine))


def keep_to_offered_games() -> None:
    """From now on, a game that `ARENA_GAMES` leaves out counts as not installed."""
    global _plugins
    _plugins = plugins()._replace(may_grow=False)


def _add(found: Plugins, engines: Mapping[str, str], loaded: Callable[[str, str], Game[State]]) -> None:
    for name, engine in engines.items():
        try:
            found.games[name], found.engines[name] = loaded(name, engine), engine
        except UnknownGame as refusal:
            found.problems[name] = str(refusal)
        except (Exception, SystemExit) as error:
            found.problems[name] = f"The game {name} cannot be loaded from {engine}. {with_place(error)}"


def with_place(error: BaseException) -> str:
    """Describes the error, with the line that raised it."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {error} ({'/'.join(Path(frame.filename).parts[-2:])}:{frame.lineno})"


def is_ours(engine: str) -> bool:
    return engine.startswith("engines.")


def _inspected(name: str, engine: str) -> Game[State]:
    # This and the entry points are imported late, since they would make every seat larger.
    from engines._inspection import inspected

    return inspected(name, engine)


def _entry_points() -> list[tuple[str, str]]:
    from importlib.metadata import entry_points

    return [(point.name, point.value) for point in entry_points(group=GROUP)]


def _installed() -> dict[str, str]:
    """Ours come last, so that no package takes over the name, and with it the results, of one of them."""
    return dict(sorted(_entry_points(), key=lambda point: (is_ours(point[1]), point)))


def _engines_named(names: Sequence[str], installed: Mapping[str, str]) -> dict[str, str]:
    engines = {}
    for name in names:
        if meant := name_meant(name, list(installed)):
            engines[meant] = installed[meant]
        elif name.startswith(SPIEL_PREFIX) and name.isidentifier():
            engines[name] = f"{_SPIEL_MODULE}:{name}"
    return engines


def _discover() -> Plugins:
    global _plugins
    found, installed = Plugins({}, {}, {}, may_grow=True), _installed()
    wanted = list(filter(None, map(str.strip, os.environ.get("ARENA_GAMES", "").split(","))))
    _add(found, _engines_named(wanted, installed) if wanted else installed, _inspected)
    for name in (name for name in wanted if not _engines_named([name], installed)):
        found.problems[name] = (
            f"ARENA_GAMES names {name[:40]!r}, which is not installed. Install its package, or correct the "
            f"name. The installed games are {', '.join(installed)}. For a game from OpenSpiel, write "
            f"{SPIEL_PREFIX}NAME. Put commas between the names."
        )
    for name, engine in _entry_points():
        if found.engines.get(name, engine) != engine:
            found.problems[engine] = (
                f"The game in {engine} is left out, because another game is called {name}. Rename it."
            )
    if not wanted:
        order = sorted(
            found.games, key=lambda name: (not is_ours(installed[name]), found.games[name].is_coop, name)
        )
        found = found._replace(games={name: found.games[name] for name in order})
    _plugins = found
    return found
