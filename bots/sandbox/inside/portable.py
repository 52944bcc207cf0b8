"""A seat in an ordinary subprocess. With no kernel to ask, it reports its own CPU time."""

import contextlib
import faulthandler
import io
import json
import math
import os
import queue
import sys
import threading
import time
from os import _exit
from typing import BinaryIO

from bots.sandbox import wire
from bots.sandbox.inside import runner
from bots.sandbox.inside.libraries import Imports
from bots.sandbox.portable import CPU, PRINTED

_REPORT_SECONDS = 0.05
_PRINT_CHUNK = 2000


class _Line:
    def __init__(self) -> None:
        self._out = os.fdopen(os.dup(1), "wb")
        self._in = os.fdopen(os.dup(0), "rb")
        nowhere = os.open(os.devnull, os.O_RDWR)
        os.dup2(nowhere, 0)
        os.dup2(nowhere, 1)
        if os.name == "posix":  # On Windows it also reports exceptions that are then handled.
            faulthandler.enable(self._out, all_threads=False)
        self._lock = threading.RLock()
        self._requests: queue.SimpleQueue[runner.Request] = queue.SimpleQueue()
        self._free_seconds = math.inf

    def open(self) -> None:
        """The CPU time up to here went on loading libraries, and is not the bot's."""
        self._free_seconds = time.process_time()
        threading.Thread(target=self._listen, args=[self._in], daemon=True).start()
        threading.Thread(target=self._report_cpu, daemon=True).start()

    def read(self) -> runner.Request:
        return self._requests.get()

    def write(self, data: bytes) -> None:
        try:
            with self._lock:
                self._out.write(b"%b%f\n%b" % (CPU, max(0, time.process_time() - self._free_seconds), data))
                self._out.flush()
        except OSError:
            _exit(wire.LINE_LOST)

    def _listen(self, requests: BinaryIO) -> None:
        with contextlib.suppress(OSError):
            while header := requests.read(wire.HEADER.size):
                size, deadline, kind = wire.HEADER.unpack(header)
                if kind != wire.ASK_WHERE:
                    self._requests.put((kind, requests.read(size), deadline + self._free_seconds))
                else:
                    frame = sys._current_frames()[threading.main_thread().ident or 0]
                    self.write(runner.where_message(frame))
        _exit(wire.LINE_LOST)  # The referee has gone.

    def _report_cpu(self) -> None:
        while True:
            time.sleep(_REPORT_SECONDS)
            self.write(b"")


class _Printed(io.RawIOBase):
    def __init__(self, line: _Line) -> None:
        self._line = line

    def writable(self) -> bool:
        return True

    def write(self, data: object) -> int:
        raw = bytes(data)  # type: ignore[call-overload]
        text = raw.decode(errors="replace")
        for start in range(0, len(text), _PRINT_CHUNK):
            self._line.write(PRINTED + json.dumps(text[start : start + _PRINT_CHUNK]).encode() + b"\n")
        return len(raw)


def main(imports: Imports, memory_bytes: str) -> None:
    line = _Line()
    printed = io.BufferedWriter(_Printed(line))
    sys.stdout = sys.stderr = io.TextIOWrapper(printed, encoding="utf-8", errors="replace", newline="\n")
    runner.load_game()
    imports.load()
    runner.prepare()
    line.open()
    _limit_memory(int(memory_bytes))
    runner.serve(line)


def _limit_memory(memory_bytes: int) -> None:
    """Where the system offers it. Windows does not, and macOS may refuse."""
    with contextlib.suppress(ImportError, OSError, ValueError), open("/proc/self/statm") as statm:
        import resource

        reserved = int(statm.read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (reserved + memory_bytes,) * 2)
