"""These are the limits on what a bot may use."""

import re
from dataclasses import dataclass
from typing import Self

from bots.libraries import Library

KIB = 1024
MIB = 1024 * KIB


@dataclass(frozen=True, slots=True)
class Clock:
    """A bot has `base` CPU seconds for the game, and gains `increment` seconds after each action."""

    base: float = 5.0
    increment: float = 0.05

    @classmethod
    def parse(cls, text: str) -> Self:
        number = r"\s*([0-9]{1,4}(?:[.,][0-9]{0,4})?|[.,][0-9]{1,4})\s*"
        match = re.fullmatch(rf"{number}(?:\+{number})?", text)
        if match:
            base, increment = (float((part or "0").replace(",", ".")) for part in match.groups())
            if 0 < base <= 3600 and increment <= 60:
                return cls(base, increment)
        raise ValueError(
            f"{text[:40]!r} is not a clock. Write a clock like 5+0.05: the seconds for the whole game "
            "(above 0, up to 3600), a plus sign, and the seconds added for each action (up to 60)."
        )

    def __str__(self) -> str:
        return f"{self.base:.8g}+{self.increment:.8g}"

    @property
    def in_words(self) -> str:
        """The clock as people read it: "5 seconds a game, plus 0.05 for each action"."""
        words = f"{self.base:.8g} {'second' if self.base == 1 else 'seconds'} a game"
        return f"{words}, plus {self.increment:.8g} for each action" if self.increment else words


@dataclass(frozen=True, slots=True)
class Limits:
    """These limits hold for one bot in one game."""

    clock: Clock = Clock()
    sleep_seconds: float = 10.0
    load_seconds: float = 5.0
    memory_bytes: int = 512 * MIB
    log_bytes: int = 64 * KIB
    # A site's organisers decide whether a bot may run machine code of its own.
    native_code: bool = True
    # A bot may ask for these libraries, by importing them.
    libraries: tuple[Library, ...] = ()


@dataclass(frozen=True, slots=True)
class UploadLimits:
    upload_bytes: int = 20 * MIB
    unpacked_bytes: int = 100 * MIB
    files: int = 1000


def describe_size(size: int) -> str:
    return f"{size / MIB:.4g} MiB" if size >= MIB else f"{size / KIB:.4g} KiB"
