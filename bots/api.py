"""The class that every bot extends."""

from collections.abc import Callable
from random import Random
from typing import Any

__all__ = ["Bot"]


class Bot:
    """Plays one seat of one game. It may join at any position, and may keep what it likes on `self`.

    The arena sets `seat`, `rng`, `history` and the clock before the subclass's `__init__` runs.
    """

    game: str
    """The game that it plays: "run" or "multistacks"."""

    seat: int
    """Its seat, from 0."""

    rng: Random
    """Seeded for this seat, as are the `random` and `numpy.random` modules."""

    history: list[Any]
    """The actions of the game so far, the opening's included."""

    _read_clock: Callable[[], float]

    @property
    def time_left(self) -> float:
        """CPU seconds on its clock, now."""
        return self._read_clock()

    def choose(self, state: Any) -> Any:
        """Return one of `state.legal_actions()`, or its text. Called once for each action."""
        raise NotImplementedError("Give your bot a method choose(self, state) that returns an action.")


def _seat_bot(
    bot_class: type[Bot], seat: int, seed: int, history: list[Any], read_clock: Callable[[], float]
) -> Bot:
    """Make an instance the way the arena does."""
    bot = bot_class.__new__(bot_class)
    # Through __dict__, so that a frozen dataclass can be a bot too.
    vars(bot).update(seat=seat, rng=Random(seed), history=history, _read_clock=read_clock)
    bot_class.__init__(bot)
    return bot
