"""The numbers that a bot notes with `Bot.chart`, for its owner's graph."""

import math
import sys
from collections.abc import Collection
from typing import Any

MOST_CHARTS = 8
LONGEST_NAME = 40

# By name, and then by the index of the action that was being chosen.
Charts = dict[str, dict[int, float]]


def checked_point(name: object, value: Any, names: Collection[str]) -> float:
    """Returns the value as a float. Raises `ValueError` if it cannot be charted beside the charts `names`."""
    if not (isinstance(name, str) and name.strip() and name.isprintable() and len(name) <= LONGEST_NAME):
        raise ValueError(f"the name must be a string of 1 to {LONGEST_NAME} printable characters")
    if name not in names and len(names) >= MOST_CHARTS:
        raise ValueError(f"a bot can have at most {MOST_CHARTS} charts")
    try:
        # Unlike `float`, this takes NumPy's numbers and refuses a text.
        if math.isfinite(value):
            return float(value)
    except (TypeError, ValueError, OverflowError):
        pass
    raise ValueError("the value must be a finite number. Use a large number in place of infinity")


class Notepad:
    """A seat's points since its last action. A bad one is explained in the log, and costs no game."""

    def __init__(self) -> None:
        self._points: dict[str, float] = {}
        self._names: set[str] = set()
        self._complaints: set[str] = set()

    def note(self, name: str, value: float) -> None:
        try:
            self._points[name] = checked_point(name, value, self._names)
            self._names.add(name)
        except ValueError as error:
            if (reason := str(error)) not in self._complaints:
                self._complaints.add(reason)
                print(f"chart({name!r:.60}, {value!r:.60}) was left out: {reason}.", file=sys.stderr)

    def take(self) -> dict[str, float]:
        points, self._points = self._points, {}
        return points
