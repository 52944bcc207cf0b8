"""Looks a game over as it is loaded, so that its maker hears of a mistake at once and no site takes it in."""

import json
import pickle
import pkgutil
import re
from importlib.util import find_spec
from random import Random

from engines.parts import part_path
from engines.protocol import Game, Mode, State

_REQUIRED = ("name", "title", "summary", "mode", "anchor", "house")
_REHEARSED_ACTIONS = 50
_MOST_SEATS = 8
# A file of fixed ratings has these tracks, or only the first.
_POOLS = {Mode.DUEL: ["duel"], Mode.COOP: ["self", "stranger"], Mode.FREE_FOR_ALL: ["ranked"]}
_HIGHEST_RATING = 10_000
_NAME = re.compile("[a-z][a-z0-9_]{0,39}")
_NAME_RULE = "up to 40 small letters, digits and _"


def inspected(name: str, engine: str) -> Game[State]:
    """Returns the game of that entry point, or raises an error that says what is wrong with the game."""
    game = pkgutil.resolve_name(engine)
    if not isinstance(game, Game):
        raise TypeError("The entry point must name an instance of engines.protocol.Game.")
    _check_description(game, name)
    _check_seats(game)
    _check_parts(game, engine.partition(":")[0])
    _check_fixed_ratings(game)
    _rehearse(game)
    return game


def _check_description(game: Game[State], name: str) -> None:
    if missing := [attribute for attribute in _REQUIRED if not hasattr(game, attribute)]:
        raise TypeError(f"The game's class lacks {', '.join(missing)}. Set each as a class attribute.")
    if game.name != name or not _NAME.fullmatch(name):
        raise ValueError(
            f"The game's name must equal its entry point's name in pyproject.toml, and have {_NAME_RULE}."
        )
    if not isinstance(game.mode, Mode):
        raise TypeError("The game's mode must be Mode.DUEL, Mode.COOP or Mode.FREE_FOR_ALL.")
    listed = game.table_sizes, game.variants, game.sides, game.libraries
    if not all(isinstance(each, tuple | list) for each in listed):
        raise TypeError(
            'table_sizes, variants, sides and libraries must be tuples, such as (2, 3) and ("tight",).'
        )
    if game.has_private_views and type(game).view is Game.view:
        raise TypeError(
            "The game defines view_for, so it must also define view, which returns what everyone may know."
        )
    if game.mode is not Mode.FREE_FOR_ALL and type(game).forfeit is Game.forfeit:
        raise TypeError(
            "The game's class lacks forfeit(seat). Let it return the outcome when that player's bot fails."
        )


def _check_seats(game: Game[State]) -> None:
    if game.mode is not Mode.DUEL and tuple(game.sides) != (0, 1):
        raise ValueError("Only a game with Mode.DUEL has sides. Remove sides.")
    if set(game.sides) != {0, 1} or game.sides[0] != 0 or len(game.sides) > _MOST_SEATS:
        raise ValueError(
            f"sides must give the team, 0 or 1, of each of up to {_MOST_SEATS} players. "
            "Use both teams and begin with 0, as in (0, 1, 0, 1)."
        )
    if game.mode is Mode.DUEL and tuple(game.table_sizes) != (len(game.sides),):
        raise ValueError(
            "A game with Mode.DUEL has two players, unless sides lists more. Remove table_sizes."
        )
    if game.mode is Mode.FREE_FOR_ALL and not {*range(3, _MOST_SEATS + 1)}.issuperset(
        game.table_sizes or [0]
    ):
        raise ValueError(
            f"A free-for-all has 3 to {_MOST_SEATS} players. Say how many, as in table_sizes = (3, 4)."
        )


def _check_parts(game: Game[State], engine: str) -> None:
    for part in filter(None, (game.house, game.starter, game.pages, game.analyst)):
        if f"{part}.".startswith(f"{engine}."):
            raise ValueError(
                f"{part} lies inside the engine's package, which every bot can read. Move it out."
            )
        part_path(part)
    for library in game.libraries:
        if not (library.isidentifier() and find_spec(library)):
            raise ValueError(
                f"The library {library!r} is missing. Install it, and list it by the name that you import."
            )
    house = [path.stem for path in part_path(game.house).glob("[!_]*.py")]
    if game.anchor not in house:
        raise ValueError(f"anchor must name a house bot, but {game.house} has no {game.anchor}.py.")
    if wrong := [name for name in house if not _NAME.fullmatch(name)]:
        raise ValueError(f"Rename {wrong[0]}.py: a house bot's name has {_NAME_RULE}.")


def _check_fixed_ratings(game: Game[State]) -> None:
    path = part_path(game.house) / game.ratings_file
    if path.is_file() and not _fixes_anchor(path.read_bytes(), game):
        example = {"tracks": {_POOLS[game.mode][0]: {"bots": {game.anchor: 1500}}}}
        raise ValueError(
            f"The fixed ratings in {path.name} must look like {json.dumps(example)}. Delete the file, and "
            f"run arena game calibrate {game.name} to write it again."
        )


def _fixes_anchor(text: bytes, game: Game[State]) -> bool:
    lineups = _POOLS[game.mode]
    try:
        tracks = json.loads(text)["tracks"]
        ratings = [rating for track in tracks.values() for rating in track["bots"].values()]
        ratings += [rating or 0 for track in tracks.values() for _, _, rating in track.get("tables", ())]
        return (
            list(tracks) == lineups[: len(tracks)]
            and game.anchor in tracks[lineups[0]]["bots"]
            and all(abs(rating) < _HIGHEST_RATING for rating in ratings)
        )
    except (ValueError, LookupError, TypeError, AttributeError):
        return False


def _rehearse(game: Game[State]) -> None:
    """Plays the start of one match at random."""
    rng = Random(0)
    state = game.setup(rng, min(game.table_sizes), "")
    for _ in range(_REHEARSED_ACTIONS):
        if game.parse(str(state)) != state:
            raise ValueError(f"parse({str(state)!r}) must equal the position that printed this text.")
        view, picture = game.view_for(state, 0 if state.is_over else state.player), game.picture(state)
        try:
            pickle.dumps(view)
            json.dumps(picture)
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            raise TypeError(
                f"A position must be picklable, and picture must return JSON values: {error}"
            ) from None
        if state.is_over:
            game.outcome(state)
            return
        state = state.apply(state.action(str(rng.choice(state.legal_actions()))))
