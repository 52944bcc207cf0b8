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
    """Extend this class to write a bot: set `game`, and write `choose`.

    Each game gets a new instance, which can store anything on `self` until that game ends. The game may
    start at any position. `seat`, `rng`, `history` and `time_left` are ready before your `__init__` runs.

    An instance that you make yourself, as in a test, has seat 0, a seeded `rng`, an empty history and a full
    clock. An instance that your bot makes during a game shares these with your bot.
    """

    game: str
    """The name of the game that your bot plays, such as "run"."""

    seat: int
    """Which player your bot is, counted from 0. The first player is 0."""

    rng: Random
    """Random numbers, seeded so that the game can be repeated. So are `random` and `numpy.random`.

    A game does not repeat if your bot reads a clock, calls `numpy.random.default_rng()` without a seed, or
    loops over a set of its own objects.
    """

    history: list[Any]
    """All actions of the game so far, including the opening. An action that is hidden from you is None."""

    increment: float
    """The seconds that are added to your bot's clock after each of its actions."""

    _read_clock: Callable[[], float]
    _notepad: Notepad

    @property
    def time_left(self) -> float:
        """The CPU seconds that your bot has left for this game. If they run out, your bot loses.

        In your own tests you can set `time_left`, and the clock then runs down from that value.
        """
        return self._read_clock()

    @time_left.setter
    def time_left(self, seconds: float) -> None:
        if _seat:
            raise AttributeError("A bot cannot set time_left during a game. Give your variable another name.")
        if not (isinstance(seconds, Real) and float(seconds) >= 0):
            raise ValueError(f"time_left must be a number of seconds, 0 or more, but you gave {seconds!r}.")
        _facts_of(self)["_read_clock"] = _UnwatchedClock(float(seconds)).read

    def chart(self, name: str, value: float) -> None:
        """Record a number for this action, to see in the replay's graph: `self.chart("eval", score)`.

        If you use a name twice in one action, the last value counts. A value that is not a finite number is
        left out, and your bot's log says so. A bot can use up to 8 names, of up to 40 characters each.
        """
        self._notepad.note(name, value)

    def choose(self, state: Any) -> Any:
        """Return one of `state.legal_actions()`, or that action's text.

        This method is called once for each action. If a turn has several actions, it is called several times.
        """
        raise NotImplementedError("Give your bot a method choose(self, state) that returns an action.")


class _UnwatchedClock:
    """This clock runs down from its first reading, so that a search which watches it comes to an end."""

    def __init__(self, seconds: float = _STANDARD.base) -> None:
        self._seconds = seconds
        self._deadline: float | None = None

    def read(self) -> float:
        if self._deadline is None:
            self._deadline = time.process_time() + self._seconds
            return self._seconds
        return max(0.0, self._deadline - time.process_time())


# If this process plays a seat, these are that seat's facts.
_seat: dict[str, object] = {}
# Otherwise each bot has its own facts, which are kept here by the bot's id.
_own_seats: dict[int, dict[str, object]] = {}


class _Fact:
    """A fact is kept outside the bot, so that a pickled bot brings no stale seat or clock into a game."""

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
    """Makes the bot that plays. It gets these members even if its class has others of the same names."""
    bot = bot_class.__new__(bot_class)
    vars(bot).update({name: facts[name] for name in ("seat", "rng", "history", "increment", "_read_clock")})
    bot_class.__init__(bot)
    return bot
