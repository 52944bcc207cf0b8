"""Ctrl-C as a request to stop, so that it cannot fall between a game's end and the writing of it."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

# What shells give a command that Ctrl-C ended.
EXIT_STATUS = 130
_PRESSES_THAT_INSIST = 3


class Interruption:
    """Listens for SIGINT and SIGTERM until it is closed."""

    def __init__(self) -> None:
        self._presses = 0
        self._is_allowed = False
        may_listen = threading.current_thread() is threading.main_thread()
        numbers = (signal.SIGINT, signal.SIGTERM) if may_listen else ()
        self._handlers = {number: signal.signal(number, self._hear) for number in numbers}

    @property
    def has_come(self) -> bool:
        return self._presses > 0

    @contextmanager
    def allowed(self) -> Iterator[None]:
        """Only in here does it raise `KeyboardInterrupt`, unless the user insists."""
        try:
            self._is_allowed = True
            if self.has_come:
                raise KeyboardInterrupt
            yield
        finally:
            self._is_allowed = False

    def close(self) -> None:
        for number, handler in self._handlers.items():
            signal.signal(number, handler)

    def _hear(self, *_: object) -> None:
        self._presses += 1
        if self._is_allowed or self._presses >= _PRESSES_THAT_INSIST:
            self._is_allowed = False
            raise KeyboardInterrupt
