"""Reads which line a bot was on from all that its seat says once it is stopped, or as it dies."""

import os
import re
import time
from pathlib import Path

from bots.sandbox import wire
from bots.sandbox.process import SeatProcess

_PATIENCE_SECONDS = 2.0
_QUIET_SECONDS = 0.05
_MOST_BYTES = 128 * 1024
# As `faulthandler` writes a stack, the innermost call first.
_FRAME = re.compile(rb'File "(.*)", line (\d{1,9}) ')
_WHERE = re.compile(rb"^%b(.*)\n" % wire.WHERE.encode(), re.MULTILINE)


def place_when_asked(process: SeatProcess, folder: Path) -> str:
    """As in `mine.py:7`, or empty."""
    process.ask_where()
    said, deadline = b"", time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline and len(said) < _MOST_BYTES and not _WHERE.search(said):
        data = process.receive(_QUIET_SECONDS)
        # Within one long call, the stack is all that comes.
        if data == b"" or (data is None and _place_in_stack(said, folder)):
            break
        if data is None:
            # Python misses a signal that comes just before the process begins to wait for a request.
            process.ask_where()
        said += data or b""
    where = _WHERE.search(said)
    return _place_in_stack(said, folder) or (wire.text_of(where[1]) if where else "")


def place_of_death(process: SeatProcess, folder: Path, said: bytes) -> str:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline and len(said) < _MOST_BYTES:
        if (data := process.receive(_QUIET_SECONDS)) == b"":
            break
        said += data or b""
    return _place_in_stack(said, folder)


def _place_in_stack(said: bytes, folder: Path) -> str:
    for escaped, line in _FRAME.findall(said):
        path = wire.text_of(escaped.decode("unicode_escape", "replace").encode(errors="replace"))
        if path.startswith(f"{folder}{os.sep}"):
            return f"{path.removeprefix(f'{folder}{os.sep}')}:{int(line)}"
    return ""
