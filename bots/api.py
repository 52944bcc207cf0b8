"""The class that every bot extends."""

import time
import weakref
from collections.abc import Callable
from numbers import Real
from random import Random
from typing import Any

from bots.charts import Notepad
from bots.limits import Clock

__all__ = ["Bot"]

_STANDARD = Clock()


class Bot:
    """Plays one seat of one game. It may join at any position, and may keep what it likes on `self`.

    It has `seat`, `rng`, `history` and the clock before the subclass's `__init__` runs. One that is made
    by hand has seat 0, a seeded `rng`, no history and a full clock; one that a bot makes shares that bot's.
    """

    game: str
    """The name of the game that it plays."""

    seat: int
    """Its seat, from 0."""

    rng: Random
    """Seeded for this seat, as are the `random` and `numpy.random` modules."""

    history: list[Any]
    """The actions of the game so far, the opening's included. One that is hidden from it is None."""

    increment: float
    """The seconds that its clock gains with each action."""

    _read_clock: Callable[[], float]
    _notepad: Notepad

    @property
    def time_left(self) -> float:
        """CPU seconds on its clock, now. A test may assign to it, and the clock then runs down from there."""
        return self._read_clock()

    @time_left.setter
    def time_left(self, seconds: float) -> None:
        if _seat:
            raise AttributeError("The referee sets time_left in a game. Give your own variable another name.")
        if not (isinstance(seconds, Real) and float(seconds) >= 0):
            raise ValueError(f"time_left takes a number of seconds, 0 or more, and not {seconds!r}.")
        _facts_of(self)["_read_clock"] = _UnwatchedClock(float(seconds)).read

    def chart(self, name: str, value: float) -> None:
        """Note a number for this action, for your graph over the replay: `self.chart("eval", score)`.

        The last value under a name counts. One that is no finite number is left out, and the log says so.
        """
        self._notepad.note(name, value)

    def choose(self, state: Any) -> Any:
        """Return one of `state.legal_actions()`, or its text. Called once for each action."""
        raise NotImplementedError("Give your bot a method choose(self, state) that returns an action.")


class _UnwatchedClock:
    """Runs down from its first reading, so that a search which goes by it comes to an end."""

    def __init__(self, seconds: float = _STANDARD.base) -> None:
        self._seconds = seconds
        self._deadline: float | None = None

    def read(self) -> float:
        if self._deadline is None:
            self._deadline = time.process_time() + self._seconds
            return self._seconds
        return max(0.0, self._deadline - time.process_time())


# Of the seat that this process plays, if it plays one.
_seat: dict[str, object] = {}
# Otherwise each bot has its own, here by its id.
_own_seats: dict[int, dict[str, object]] = {}


class _Fact:
    """Kept outside the bot, so that a pickle of a trained one brings no stale seat or clock into a game."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, bot: Bot | None, owner: type) -> object:
        if bot is None:
            raise AttributeError(f"Only an instance of {owner.__name__} has {self._name}.")
        return (_seat or _facts_of(bot))[self._name]


def _facts_of(bot: Bot) -> dict[str, object]:
    """Returns the seat of a bot that was made by hand."""
    if id(bot) not in _own_seats:
        weakref.finalize(bot, _own_seats.pop, id(bot))
        _own_seats[id(bot)] = _facts(0, 0, [], _UnwatchedClock().read)
    return _own_seats[id(bot)]


for _name in ("seat", "rng", "history", "increment", "_read_clock", "_notepad"):
    setattr(Bot, _name, _Fact(_name))


def _facts(
    seat: int,
    seed: int,
    history: list[Any],
    read_clock: Callable[[], float],
    increment: float = _STANDARD.increment,
    notepad: Notepad | None = None,
) -> dict[str, object]:
    return {
        "seat": seat,
        "rng": Random(seed),
        "history": history,
        "increment": increment,
        "_read_clock": read_clock,
        "_notepad": notepad or Notepad(),
    }


def _share_seat(facts: dict[str, object]) -> None:
    """From now on, every bot in this process has this seat."""
    _seat.update(facts)


def _seat_bot(bot_class: type[Bot], facts: dict[str, object]) -> Bot:
    """The one that plays. It has these members even where its class has others of those names."""
    bot = bot_class.__new__(bot_class)
    vars(bot).update({name: facts[name] for name in ("seat", "rng", "history", "increment", "_read_clock")})
    bot_class.__init__(bot)
    return bot
