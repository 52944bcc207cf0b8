"""Starts seats as ordinary subprocesses, with nothing that Windows lacks. It confines nothing."""

import contextlib
import json
import queue
import subprocess
import threading
import time
from pathlib import Path
from typing import IO

from bots.sandbox import wire
from bots.sandbox.log import Log
from bots.sandbox.process import Kit, interpreter_command, interpreter_environment

# A portable seat also reports its own CPU time and its prints on the answer pipe, in lines with these tags.
CPU = b"C"
PRINTED = b"L"

# A seat counts as asleep when it has not used this much CPU in this much time.
_PROGRESS_CPU_SECONDS = 0.002
_ASLEEP_AFTER_SECONDS = 0.25
# One that stops reporting is waiting for a core, until it has been silent for this long.
_LONGEST_SILENCE_SECONDS = 10


class PortableLauncher:
    def __init__(self, memory_bytes: int) -> None:
        self._memory_bytes = memory_bytes

    def start(self, kit: Kit, folder: Path, log: Log, native_code: bool) -> "PortableProcess":
        return PortableProcess(kit, log, self._memory_bytes)

    def close(self) -> None:
        """Nothing is kept between seats."""


class PortableProcess:
    def __init__(self, kit: Kit, log: Log, memory_bytes: int) -> None:
        self._log = log
        # On Windows, importing NumPy later could deadlock with the thread that reads the requests.
        kit = kit._replace(has_numpy=True)
        self._process = subprocess.Popen(
            interpreter_command(kit, "bots.sandbox.inside.portable", str(memory_bytes)),
            env=interpreter_environment(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self._answers: queue.Queue[bytes] = queue.Queue(maxsize=256)
        self._cpu_seconds = 0.0
        self._last_progress = self._last_report = time.monotonic()
        self._closed_its_end = self._has_reported = False
        self._reader = threading.Thread(target=self._read, args=[self._process.stdout], daemon=True)
        self._reader.start()

    def _read(self, pipe: IO[bytes]) -> None:
        cpu_at_last_progress = 0.0
        with pipe, contextlib.suppress(queue.Full, ValueError, AttributeError):
            while line := pipe.readline(wire.LONGEST_LINE * 2):
                if line.startswith(PRINTED):
                    self._log.write(json.loads(line[1:]).encode(errors="replace"))
                elif line.startswith(CPU):
                    self._cpu_seconds, self._last_report = float(line[1:]), time.monotonic()
                    has_progressed = self._cpu_seconds - cpu_at_last_progress > _PROGRESS_CPU_SECONDS
                    if has_progressed or not self._has_reported:
                        self._last_progress, cpu_at_last_progress = time.monotonic(), self._cpu_seconds
                    self._has_reported = self._cpu_seconds > 0
                else:
                    self._answers.put_nowait(line)
        self._closed_its_end = True
        with contextlib.suppress(queue.Full):
            self._answers.put_nowait(b"")

    def send(self, request: bytes) -> bool:
        self._last_progress = self._last_report = time.monotonic()
        try:
            if self._process.stdin:
                self._process.stdin.write(request)
                self._process.stdin.flush()
        except OSError:
            return False
        return True

    def receive(self, timeout_seconds: float) -> bytes | None:
        try:
            return self._answers.get(timeout=timeout_seconds)
        except queue.Empty:
            return b"" if self._closed_its_end else None

    def cpu_seconds(self) -> float:
        return self._cpu_seconds

    def is_asleep(self) -> bool:
        silence, idleness = time.monotonic() - self._last_report, self._last_report - self._last_progress
        is_reporting = silence < _ASLEEP_AFTER_SECONDS
        is_idle = (is_reporting and idleness > _ASLEEP_AFTER_SECONDS) or silence > _LONGEST_SILENCE_SECONDS
        return is_idle and self._has_reported

    def ask_where(self) -> None:
        self.send(wire.request(wire.ASK_WHERE))

    def end(self) -> int | None:
        if self._closed_its_end:
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(1)
        code = self._process.poll()
        self._process.kill()
        self._process.wait()
        self._reader.join(1)
        with contextlib.suppress(OSError):
            if self._process.stdin:
                self._process.stdin.close()
        return code
