"""Seats a Bot class in this process, where it can use whatever a notebook or a test has in memory."""

import random
import time
import traceback
from collections.abc import Callable, Sequence
from typing import NoReturn, TypeVar

import numpy.random

from bots.api import Bot, _facts, _seat, _seat_bot
from bots.charts import Charts, Notepad
from bots.faults import REPORTED, BotFault, Fault, FaultKind
from bots.limits import Limits
from bots.sandbox.log import Log
from engines.protocol import State

T = TypeVar("T")

# A sandboxed bot's clock may run this far into debt too.
_GRACE_SECONDS = 0.01


class InProcessBot:
    """Offers the referee what a `BotProcess` does. Nothing confines the bot, or stops it in mid-decision."""

    def __init__(
        self,
        bot_class: type[Bot],
        game: str,
        limits: Limits,
        number: int,
        seed: int,
        history: Sequence[object],
    ) -> None:
        self.number, self.spent_seconds, self.log, self.profile = number, 0.0, Log(limits.log_bytes), None
        self.readings: dict[int, str] = {}
        self.charts: Charts = {}
        self._class, self._game, self._clock = bot_class, game, limits.clock
        self._time_left = limits.clock.base
        self._started: float | None = None
        self._history, self._told, self._notepad = list(history), len(history), Notepad()
        self._facts = _facts(number, seed, self._history, self._read, self._clock.increment, self._notepad)
        # These are the sandbox's seeds, so a class plays the same game as its file.
        self._python_state = random.Random(seed + 1).getstate()
        self._numpy_state = numpy.random.RandomState(seed % 2**32).get_state()

    def await_ready(self) -> str:
        self._bot = self._call(lambda: _seat_bot(self._class, self._facts))
        self._notepad.take()
        return self._game

    def choose(self, view: State, history: Sequence[str | None], hides_nothing: bool = False) -> str:
        self._history += history[self._told :]
        self._told, self._started = len(history), time.process_time()
        try:
            answer = self._call(lambda: self._bot.choose(view))
        finally:
            self.spent_seconds = time.process_time() - self._started
            for name, value in self._notepad.take().items():
                self.charts.setdefault(name, {})[len(history)] = value
        if self.spent_seconds > self._time_left + _GRACE_SECONDS:
            detail = (
                f"The bot took {self.spent_seconds:.3f} CPU seconds for this action, "
                f"but had only {self._time_left:.3f} left."
            )
            self._fail(FaultKind.TIMEOUT, "Ran out of time.", detail)
        self._time_left += self._clock.increment - self.spent_seconds
        if not isinstance(answer, str):
            detail = f"choose returned {answer!r:.200}. Return one of state.legal_actions()."
            self._fail(*REPORTED["no_action"], detail)
        return str(answer)

    def where(self) -> str:
        return f"{self._class.__name__}: "

    def close(self) -> None:
        """There is no process to end."""

    def _read(self) -> float:
        spent = 0.0 if self._started is None else time.process_time() - self._started
        return max(0.0, self._time_left - spent)

    def _call(self, work: Callable[[], T]) -> T:
        """Runs the bot's code with its own seat and random numbers, and then puts the caller's back."""
        outer_seat, outer_python, outer_numpy = dict(_seat), random.getstate(), numpy.random.get_state()
        _seat.update(self._facts)
        random.setstate(self._python_state)
        numpy.random.set_state(self._numpy_state)
        try:
            return work()
        except (Exception, SystemExit) as error:
            frames = [one for one in traceback.extract_tb(error.__traceback__) if one.filename != __file__]
            lines = [*traceback.format_list(frames), *traceback.format_exception_only(error)]
            self._fail(*REPORTED["memory" if isinstance(error, MemoryError) else "crash"], "".join(lines))
        finally:
            self._python_state, self._numpy_state = random.getstate(), numpy.random.get_state()
            random.setstate(outer_python)
            numpy.random.set_state(outer_numpy)
            _seat.clear()
            _seat.update(outer_seat)

    def _fail(self, kind: FaultKind, message: str, detail: str) -> NoReturn:
        raise BotFault(Fault(self.number, kind, message, detail.rstrip())) from None
