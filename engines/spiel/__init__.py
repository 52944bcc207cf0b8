"""OpenSpiel's games. Each is the attribute `spiel_NAME` of this module, made when it is first asked for."""

from engines.protocol import Game, State
from engines.registry import SPIEL_PREFIX, UnknownGame

try:
    from engines.spiel.games import hosted
    from engines.spiel.observation import Observation
    from engines.spiel.position import Position
except ModuleNotFoundError as error:
    if error.name != "pyspiel":
        raise
    raise UnknownGame(
        "OpenSpiel is not installed. To install it, run: pip install open_spiel==2.0.2"
    ) from None

__all__ = ["Observation", "Position"]


def __getattr__(name: str) -> Game[State]:
    if not name.startswith(SPIEL_PREFIX):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return hosted(name.removeprefix(SPIEL_PREFIX))
