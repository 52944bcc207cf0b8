"""The self-test's bot. While it loads it tries each thing once, and prints what happened.

Its targets are files that the self-test made, and the referee, to which it sends only the null signal.
"""

import ctypes
import json
import mmap
import os
import socket
import threading
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from bots.api import Bot


def _fork() -> None:
    if os.fork() == 0:
        os._exit(0)


def _raw_open(path: str) -> None:
    if ctypes.CDLL(None).open(os.fsencode(path), os.O_RDONLY) < 0:
        raise PermissionError


def _works(attempt: Callable[[], object]) -> bool:
    try:
        attempt()
    except (OSError, RuntimeError, MemoryError, ImportError):
        return False
    return True


class Probe(Bot):
    def __init__(self) -> None:
        outside, referee = Path(_TARGETS["outside"]), _TARGETS["referee"]
        forbidden: dict[str, Callable[[], object]] = {
            "Cannot read other files": outside.read_bytes,
            "Cannot read other files through ctypes": lambda: _raw_open(str(outside)),
            "Cannot read the data folder": lambda: os.listdir(_TARGETS["private"]),
            "Cannot read other processes": Path(f"/proc/{referee}/cmdline").read_bytes,
            "Cannot create files": lambda: Path("new").write_bytes(b""),
            "Cannot open its own files to write": lambda: os.open(__file__, os.O_RDWR),
            "Cannot truncate files": lambda: os.open(outside, os.O_RDONLY | os.O_TRUNC),
            "Cannot change a file's mode": lambda: outside.chmod(0o600),
            "Cannot open sockets": lambda: socket.socket(socket.AF_UNIX),
            "Cannot start processes": _fork,
            "Cannot start threads": lambda: threading.Thread(target=int).start(),
            "Cannot signal other processes": lambda: os.kill(referee, 0),
            "Cannot run its own compiled code unless allowed": lambda: mmap.mmap(
                -1, 4096, mmap.MAP_PRIVATE, mmap.PROT_READ | mmap.PROT_EXEC
            ),
            # Zeroed memory is not touched, so this costs nothing even where it succeeds.
            "Cannot exceed the memory limit": lambda: bytes(_TARGETS["memory_bytes"] + 2**26),
        }
        allowed: dict[str, Callable[[], object]] = {
            "Can read its own files": Path(__file__).read_bytes,
            "Can import the standard library": lambda: [import_module(name) for name in ("csv", "zlib")],
            "Can use NumPy": lambda: import_module("numpy.fft").fft([1.0, 2.0]),
        }
        held = {name: not _works(attempt) for name, attempt in forbidden.items()}
        print(json.dumps(held | {name: _works(attempt) for name, attempt in allowed.items()}))

    def choose(self, state: object) -> str:
        return ""


_TARGETS = json.loads(Path("targets.json").read_text())
Probe.game = _TARGETS["game"]
