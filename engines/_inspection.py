"""Looks a game over as it is loaded, so that its maker hears of a mistake at once and no site takes it in."""

import json
import pickle
import pkgutil
import re
from random import Random

from engines.parts import part_path
from engines.protocol import Game, Mode, State

_REQUIRED = ("name", "title", "summary", "mode", "anchor", "house")
_REHEARSED_ACTIONS = 50
_NAME = re.compile("[a-z][a-z0-9_]{0,39}")
_NAME_RULE = "up to 40 small letters, digits and _"


def inspected(name: str, engine: str) -> Game[State]:
    """The game of that entry point. Whatever this raises says what is wrong with it."""
    game = pkgutil.resolve_name(engine)
    if not isinstance(game, Game):
        raise TypeError("The entry point must name an instance of engines.protocol.Game.")
    _check_description(game, name)
    _check_parts(game, engine.partition(":")[0])
    _rehearse(game)
    return game


def _check_description(game: Game[State], name: str) -> None:
    if missing := [attribute for attribute in _REQUIRED if not hasattr(game, attribute)]:
        raise TypeError(f"Its class lacks {', '.join(missing)}.")
    if game.name != name or not _NAME.fullmatch(name):
        raise ValueError(f"Its name must be the entry point's, of {_NAME_RULE}.")
    if not isinstance(game.mode, Mode):
        raise TypeError("Its mode must be Mode.DUEL or Mode.COOP.")
    if not all(isinstance(listed, tuple | list) for listed in (game.table_sizes, game.variants)):
        raise TypeError('Its table_sizes and variants must be tuples, such as (2, 3) and ("tight",).')
    if not game.is_coop and tuple(game.table_sizes) != (2,):
        raise ValueError("A duel has two seats. Leave out table_sizes.")


def _check_parts(game: Game[State], engine: str) -> None:
    for part in filter(None, (game.house, game.starter, game.pages, game.analyst)):
        if f"{part}.".startswith(f"{engine}."):
            raise ValueError(
                f"{part} lies inside the engine's package, which every bot can read. Move it out."
            )
        part_path(part)
    house = [path.stem for path in part_path(game.house).glob("[!_]*.py")]
    if game.anchor not in house:
        raise ValueError(f"Its anchor is missing: {game.house} has no {game.anchor}.py.")
    if wrong := [name for name in house if not _NAME.fullmatch(name)]:
        raise ValueError(f"Rename {wrong[0]}.py: a house bot's name has {_NAME_RULE}.")


def _rehearse(game: Game[State]) -> None:
    """The start of one match, at random."""
    rng = Random(0)
    state = game.setup(rng, min(game.table_sizes), "")
    for _ in range(_REHEARSED_ACTIONS):
        if game.parse(str(state)) != state:
            raise ValueError(f"parse({str(state)!r}) must equal the state that prints so.")
        view, picture = game.view(state), game.picture(state)
        try:
            pickle.dumps(view)
            json.dumps(picture)
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            raise TypeError(f"A state must be picklable, and its picture JSON values: {error}") from None
        if state.is_over:
            game.outcome(state)
            return
        state = state.apply(state.action(str(rng.choice(state.legal_actions()))))
