"""Turns Ctrl-C into a request to stop, so that a game that has ended is always saved."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

# Shells give this status to a command that Ctrl-C ended.
EXIT_STATUS = 130
# Several quick presses must not lose the result, which takes a moment to print.
_SECONDS_BEFORE_INSISTING = 5.0


class Interruption:
    """Listens for SIGINT and SIGTERM until it is closed."""

    def __init__(self) -> None:
        self._first_heard: float | None = None
        self._is_allowed = False
        may_listen = threading.current_thread() is threading.main_thread()
        numbers = (signal.SIGINT, signal.SIGTERM) if may_listen else ()
        self._handlers = {number: signal.signal(number, self._hear) for number in numbers}

    @property
    def has_come(self) -> bool:
        return self._first_heard is not None

    @contextmanager
    def allowed(self) -> Iterator[None]:
        """Lets Ctrl-C raise `KeyboardInterrupt`. Elsewhere, only another press some seconds later does so."""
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
        if self._first_heard is None:
            self._first_heard = time.monotonic()
        if self._is_allowed or time.monotonic() - self._first_heard > _SECONDS_BEFORE_INSISTING:
            self._is_allowed = False
            raise KeyboardInterrupt
