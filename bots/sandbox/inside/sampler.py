"""A sampling profiler. Unlike a tracing one it hardly slows the bot, so that the games stay the same."""

import json
import signal
from collections import defaultdict
from time import process_time
from types import FrameType

from bots.sandbox import wire
from bots.sandbox.inside.explain import own_name

_INTERVAL_SECONDS = 0.001
_MOST_FUNCTIONS = 20

# The bot's innermost line, and its functions that are running, the innermost first.
_Stack = tuple[str, tuple[str, ...]]


class Sampler:
    """Start and stop it for each decision.

    It goes by the wall clock and weighs each sample by CPU time, since a CPU timer would make the
    kernel's count of that time, and so the bot's clock, move in whole ticks.
    """

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._seconds: defaultdict[_Stack, float] = defaultdict(float)
        # Both carry over, so that decisions shorter than the interval are sampled too.
        self._until_sample, self._unsampled_seconds = _INTERVAL_SECONDS, 0.0
        self._since = 0.0
        self._is_sampling = False
        if signal.getsignal(signal.SIGALRM) == signal.SIG_DFL:
            signal.signal(signal.SIGALRM, self._sample)

    @property
    def _has_the_alarm(self) -> bool:
        """A bot that uses the alarm itself keeps it."""
        return signal.getsignal(signal.SIGALRM) == self._sample

    def start(self) -> None:
        if self._has_the_alarm:
            self._since = process_time()
            signal.setitimer(signal.ITIMER_REAL, self._until_sample, _INTERVAL_SECONDS)

    def stop(self) -> bytes:
        """The messages for this decision's samples."""
        if self._has_the_alarm:
            self._until_sample = signal.setitimer(signal.ITIMER_REAL, 0)[0] or _INTERVAL_SECONDS
            self._unsampled_seconds += process_time() - self._since
        taken, self._seconds = self._seconds, defaultdict(float)
        return b"".join(
            wire.encode(wire.SAMPLE, json.dumps([seconds, line, *functions], ensure_ascii=False))
            for (line, functions), seconds in taken.items()
        )

    def _sample(self, _: int, frame: FrameType | None) -> None:
        if self._is_sampling:
            return
        self._is_sampling = True
        line, functions = "", {}
        while frame:
            code = frame.f_code
            if file := own_name(code.co_filename, self._folder):
                line = line or f"{file}:{frame.f_lineno or code.co_firstlineno}"[-100:]
                # A comprehension or a lambda counts as the function that runs it.
                if not code.co_name.startswith("<"):
                    functions[f"{code.co_qualname} ({file}:{code.co_firstlineno})"[:100]] = True
            frame = frame.f_back
        if functions:
            stack = line, tuple(functions)[:_MOST_FUNCTIONS]
            self._seconds[stack] += self._unsampled_seconds + process_time() - self._since
            self._unsampled_seconds, self._since = 0.0, process_time()
        self._is_sampling = False
