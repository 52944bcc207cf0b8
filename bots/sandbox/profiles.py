"""Where a bot's CPU time went, from the samples of `inside.sampler`."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Self

# A seat is not trusted to have few lines.
_MOST_PLACES = 10_000


@dataclass(slots=True)
class Profile:
    """In seconds. The time of an engine or a library goes to the bot's line that called it."""

    by_line: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    by_function: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    # With the time of the bot's other functions that each one calls.
    with_calls: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))

    @property
    def seconds(self) -> float:
        return sum(self.by_line.values())

    def add_sample(self, text: str) -> None:
        """`ValueError` if it is none."""
        match json.loads(text):
            case [float(seconds), str(line), *functions] if functions and 0 <= seconds < 1e6:
                names = [str(function)[:100] for function in functions]
            case _:
                raise ValueError(text)
        if len(self.by_line) + len(self.with_calls) < _MOST_PLACES:
            self.by_line[line[:100]] += seconds
            self.by_function[names[0]] += seconds
            for name in names:
                self.with_calls[name] += seconds

    def add(self, other: Self) -> None:
        for ours, theirs in (
            (self.by_line, other.by_line),
            (self.by_function, other.by_function),
            (self.with_calls, other.with_calls),
        ):
            for place, seconds in theirs.items():
                ours[place] += seconds
