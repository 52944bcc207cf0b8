"""Results without bots' processes, for the tests that are about what is done with a result."""

from random import Random

from bots.sandbox.bot_process import BotProcess
from bots.sandbox.log import Log
from tests.sources import bot_source


class RandomSeat:
    """It answers the referee at once, from the referee's own process."""

    spent_seconds, readings, charts, profile = 0.0, {}, {}, None

    def __init__(self, *, limits, game, number, seed, **_):
        self.number, self.log = number, Log(limits.log_bytes)
        self._game, self._rng = game, Random(seed)

    def await_ready(self):
        return self._game

    def choose(self, view, history, hides_nothing):
        return self._rng.choice(view.legal_actions())

    def close(self):
        pass


def seat_for(launcher, folder, **settings):
    """House bots and the plain `bot_source()` get a RandomSeat. Any other code runs in the sandbox."""
    is_house = not settings["is_timed"]
    is_plain = [path.read_bytes() for path in folder.rglob("*.py")] == [
        bot_source(game=settings["game"]).encode()
    ]
    return RandomSeat(**settings) if is_house or is_plain else BotProcess(launcher, folder, **settings)
