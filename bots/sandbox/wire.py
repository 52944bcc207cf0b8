"""What a seat is asked, and what it says: lines of a one-letter tag and a text, none of it trusted."""

import struct
from typing import NamedTuple

from bots.libraries import Library
from bots.limits import Clock
from bots.overrides import Overrides

LONGEST_LINE = 16 * 1024
LONGEST_ACTION = 200
# A pipe holds this much, and the referee never waits for a seat to read.
LONGEST_REQUEST = 64 * 1024
LONGEST_DETAIL = 2000
# For a whole match. A seat stops recording its clock readings there.
MOST_READINGS_BYTES = 256 * 1024

STARTED = "S"  # Sent before any of the bot's code runs, with a hash of that code if one was asked for.
READY = "R"  # The game that the bot plays.
ATTRIBUTE = "V"  # If they were asked for, one of its class attributes: the name, a space, and JSON.
WANTS = "M"  # If a hash was asked for, a library that the bot imports.
READINGS = "T"  # What `time_left` told the bot during this decision.
POINT = "G"  # For a chart: its value during this decision, a space, and its name.
SAMPLE = "P"  # Of its profile, if that was asked for.
ACTION = "A"
FAULT = "F"  # A code of `faults.REPORTED`, a space, and the detail.
WHERE = "W"  # The line that the bot is on, or else the one that it last returned from.
_TAGS = frozenset(map(ord, (STARTED, READY, ATTRIBUTE, WANTS, READINGS, POINT, SAMPLE, ACTION, FAULT, WHERE)))

# The exit code of a seat that can no longer read its requests or write its answers.
LINE_LOST = 97
# What the template answers in place of an exit code when it had to kill the seat.
STILL_RUNNING = 1000

# How the template is asked for a seat that may not run machine code of its own, and for one that may.
START_PYTHON_ONLY = b"start"
START_NATIVE = b"native"
# How `faulthandler` begins its last words, which are no message.
DYING = b"Fatal Python error"

# Stands for a line break inside a text.
_BREAK = "\x1e"


# The start of a request: the size of the rest, the seat's deadline in its own CPU time, and what the rest is.
HEADER = struct.Struct("<Idc")
PICKLED = b"P"
# Only the new actions, one on a line, which the seat applies to the position that it was last shown.
NEWS = b"N"
ASK_WHERE = b"?"


class Start(NamedTuple):
    """The first request."""

    folder: str
    seat: int
    seed: int
    history: list[str | None]
    clock: Clock
    overrides: Overrides
    # The site offers these libraries, whether or not this seat has them.
    libraries: tuple[Library, ...]
    native_code: bool
    want_fingerprint: bool
    want_attributes: bool
    want_profile: bool


def request(kind: bytes, body: bytes = b"", deadline: float = 0.0) -> bytes:
    return HEADER.pack(len(body), deadline, kind) + body


class Garbled(ValueError):
    pass


# A tag and its text.
Message = tuple[str, str]


def encode(tag: str, text: str) -> bytes:
    return (tag + text.replace("\n", _BREAK) + "\n").encode(errors="replace")


def text_of(said: bytes) -> str:
    # Databases refuse NUL in text.
    return said.decode(errors="replace").replace(_BREAK, "\n").replace("\0", "\ufffd")


class Reader:
    """Cuts a stream into messages, holding at most one unfinished line."""

    def __init__(self) -> None:
        self.unfinished = b""

    def feed(self, data: bytes) -> list[Message]:
        *lines, self.unfinished = (self.unfinished + data).split(b"\n")
        if len(self.unfinished) > LONGEST_LINE:
            raise Garbled("The bot sent an answer that was far too long.")
        messages = []
        for line in lines:
            if not line or line[0] not in _TAGS or len(line) > LONGEST_LINE:
                raise Garbled("The bot sent something that is not an answer.")
            messages.append((chr(line[0]), text_of(line[1:])))
        return messages
