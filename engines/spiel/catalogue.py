"""Loads OpenSpiel's games, and records what OpenSpiel does not say about them."""

from functools import cache

import pyspiel

from engines.registry import SPIEL_PREFIX, UnknownGame

_Type = pyspiel.GameType

# By default nobody plays bridge's cards: a solver does, which takes a second and starts threads.
# Hive draws its board only when it is asked for colours.
PARAMETERS = {"bridge": {"use_double_dummy_result": False}, "hive": {"ansi_color_output": True}}
# Seats 0 and 2 play against seats 1 and 3.
PARTNERSHIPS = {"bridge", "euchre", "spades", "tiny_bridge_4p"}
# These games hide cards or dice, but the whole table sees every action.
OPEN_ACTIONS = {
    "bargaining",
    "bridge",
    "crazy_eights",
    "dou_dizhu",
    "gin_rummy",
    "go_fish",
    "kuhn_poker",
    "leduc_poker",
    "liars_dice",
    "liars_dice_ir",
    "oh_hell",
    "spades",
    "tiny_bridge_4p",
    "universal_poker",
}
# These parts of an observation tell a secret: the card that another seat drew, and whether its pawn moved.
TELLTALE_TEXTS = {"go_fish": r"(?<=asked -3) for \d+", "dark_chess": r" \d+(?= \d+$)"}
# These cells of an array count how often the unseen board has recurred, and the moves since a pawn's.
TELLTALE_CELLS = {"dark_chess": [832, 833, 834, 837], "kriegspiel": [0, 1, 2, 5]}

# OpenSpiel calls these general-sum, but their two players always get the same score.
_SHARED_SCORE = {"coin_game", "lewis_signaling", "trade_comm"}
_SECRET_RETRIES = {"dark_hex", "dark_hex_ir", "phantom_go", "phantom_ttt", "phantom_ttt_ir"}


@cache
def load(name: str) -> pyspiel.Game:
    """Returns OpenSpiel's game of that name, or raises `UnknownGame` with the reason why it is not hosted."""
    kind = next((kind for kind in pyspiel.registered_games() if kind.short_name == name), None)
    if kind is None:
        raise UnknownGame(
            f"OpenSpiel has no game called {name[:40]!r}. "
            "The games are listed in the manual, at /manual/game-makers/openspiel on any site."
        )
    if not kind.default_loadable:
        raise _refusal(name, "it needs parameters, such as another game or a file")
    game = pyspiel.load_game(name, PARAMETERS.get(name, {}))
    if reason := _why_refused(name, game):
        raise _refusal(name, reason)
    return game


def _refusal(name: str, reason: str) -> UnknownGame:
    return UnknownGame(f"The arena cannot host {SPIEL_PREFIX}{name}: {reason}.")


def _why_refused(name: str, game: pyspiel.Game) -> str:
    kind = game.get_type()
    if kind.dynamics == _Type.Dynamics.MEAN_FIELD:
        return "it is a mean-field game, which has a crowd in place of opponents"
    if game.num_players() == 1:
        return "it has only one player"
    if kind.chance_mode == _Type.ChanceMode.SAMPLED_STOCHASTIC:
        return "it makes its own random numbers, which a replay's seed cannot repeat"
    if kind.utility == _Type.Utility.IDENTICAL or name in _SHARED_SCORE:
        return "its players share one score, with no win or loss"
    if name in _SECRET_RETRIES:
        return (
            "a blocked move is tried again in secret, and the length of a bot's history would give that away"
        )
    if name == "repeated_leduc_poker":
        return "its observation shows a player the card that the opponent has folded"
    return ""


def is_open(game: pyspiel.Game) -> bool:
    """Tells whether the game hides nothing but future dice and the choices of an unfinished turn."""
    return bool(game.get_type().information != _Type.Information.IMPERFECT_INFORMATION)


def is_simultaneous(game: pyspiel.Game) -> bool:
    return bool(game.get_type().dynamics == _Type.Dynamics.SIMULTANEOUS)


def has_chance(game: pyspiel.Game) -> bool:
    return bool(game.get_type().chance_mode != _Type.ChanceMode.DETERMINISTIC)


def title(name: str) -> str:
    """Returns OpenSpiel's own title, in words even where it is written as a name in code."""
    own = str(load(name).get_type().long_name)
    return own.replace("_", " ").title() if "_" in own else own
