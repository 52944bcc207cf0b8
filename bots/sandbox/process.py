"""What the two ways of starting a seat have in common."""

import os
import sys
import sysconfig
from pathlib import Path
from typing import Protocol

from bots.sandbox.log import Log
from engines.parts import part_path
from engines.registry import engine_paths, plugins

# Some Pythons do not start without one of these.
NEEDED_TO_START = ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PYTHONHOME")


class SandboxError(RuntimeError):
    """The platform's own failure. It is never a bot's loss."""


class SeatProcess(Protocol):
    def send(self, request: bytes) -> bool:
        """False if the seat does not take it. Never blocks."""

    def receive(self, timeout_seconds: float) -> bytes | None:
        """Bytes of the answer, `b""` once the seat has closed its end, or None if none came."""

    def cpu_seconds(self) -> float: ...

    def is_asleep(self) -> bool:
        """Whether it is waiting for anything other than a core."""

    def ask_where(self) -> None:
        """Ask it to say which line it is on."""

    def end(self) -> int | None:
        """Kill it. Returns its exit code, or the signal negated, if it had already ended."""


class Launcher(Protocol):
    def start(self, folder: Path, log: Log, native_code: bool) -> SeatProcess: ...

    def close(self) -> None: ...


def interpreter_command(module: str, *arguments: str) -> list[str]:
    """A new interpreter that sees only our packages, the engines and NumPy, and calls the module's `main`."""
    packages = {name: part_path(name) for name in ("bots", "engines", "numpy")} | engine_paths()
    roots = list(dict.fromkeys(str(path.parents[name.count(".")]) for name, path in packages.items()))
    boot = (
        f"import sys; standard = sys.path[:]; sys.path += {roots!a}; "
        f"from engines.registry import load; load({plugins().engines!a}); "
        f"from {module} import main; main(standard, *sys.argv[1:])"
    )
    return [sys.executable, "-S", "-P", "-B", "-X", "utf8", "-c", boot, *arguments]


def interpreter_environment() -> dict[str, str]:
    environment = {"PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    return environment | {
        name: os.environ[name] for name in (*NEEDED_TO_START, "SYSTEMROOT") if name in os.environ
    }


def library_folders() -> list[Path]:
    """Where a seat imports from, the standard library first. An engine may be a single file."""
    standard, numpy = Path(sysconfig.get_path("stdlib")), part_path("numpy")
    extensions = Path(sysconfig.get_config_var("DESTSHARED") or standard / "lib-dynload")
    return [
        standard,
        extensions,
        numpy,
        numpy.with_name("numpy.libs"),
        part_path("engines"),
        *engine_paths().values(),
    ]
