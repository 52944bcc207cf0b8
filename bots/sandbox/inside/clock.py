"""`time_left`, recorded so that a decision can be repeated exactly.

A record is a list of `COUNT:MICROSECONDS,`: from the decision's COUNT-th reading on, that was the answer.
"""

from collections.abc import Iterator
from itertools import repeat
from time import process_time

from bots.sandbox.wire import MOST_READINGS_BYTES

_EXACT_READINGS = 16
_COARSEST_SECONDS = 0.001


class RecordedClock:
    """A bot that polls the clock sees it move in small steps, which keeps the record short."""

    def __init__(self, time_left: float) -> None:
        self.start(0.0)
        self._deadline: float | None = None  # The clock stands still while the bot loads.
        self._shown = time_left
        self._room = MOST_READINGS_BYTES

    def start(self, deadline: float) -> None:
        self._deadline = deadline
        self._count = 0
        self.record: list[str] = []

    def read(self) -> float:
        if self._deadline is None:
            return self._shown
        left = max(0.0, self._deadline - process_time())
        if self._count < _EXACT_READINGS or self._shown - left > min(_COARSEST_SECONDS, left / 50):
            microseconds = int(left * 1e6)
            self._shown = microseconds / 1e6
            change = f"{self._count}:{microseconds},"
            self._room -= len(change)
            if self._room >= 0:
                self.record.append(change)
        self._count += 1
        return self._shown


def recorded_readings(record: str, otherwise: float) -> Iterator[float]:
    """The readings of one decision again. The last one repeats for ever."""
    shown, done = otherwise, 0
    for change in record.split(","):
        count, _, microseconds = change.partition(":")
        if count.isdecimal() and microseconds.isdecimal() and len(change) < 30:
            yield from repeat(shown, int(count) - done)
            shown, done = int(microseconds) / 1e6, int(count)
    yield from repeat(shown)
