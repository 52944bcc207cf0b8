"""What the two ways of starting a seat have in common."""

import os
import sys
import sysconfig
from pathlib import Path
from typing import Protocol

from bots.sandbox.log import Log
from engines.parts import part_path
from engines.registry import engine_module, engine_path, find_game, game_names, plugins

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
    def start(self, game: str, folder: Path, log: Log, native_code: bool) -> SeatProcess: ...

    def close(self) -> None: ...


def interpreter_command(game: str, module: str, *arguments: str) -> list[str]:
    """A new interpreter that has this game and no other, and calls the module's `main`."""
    packages = {name: part_path(name) for name in ("bots", "engines")} | packages_of(game)
    roots = list(dict.fromkeys(str(path.parents[name.count(".")]) for name, path in packages.items()))
    engines = {game: plugins().engines[game]}
    boot = (
        f"import sys; standard = sys.path[:]; sys.path += {roots!a}; "
        f"from engines.registry import load; load({engines!a}, {game_names()!a}); "
        f"from {module} import main; main(standard, *sys.argv[1:])"
    )
    return [sys.executable, "-S", "-P", "-B", "-X", "utf8", "-c", boot, *arguments]


def interpreter_environment() -> dict[str, str]:
    environment = {"PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    return environment | {
        name: os.environ[name] for name in (*NEEDED_TO_START, "SYSTEMROOT") if name in os.environ
    }


def packages_of(game: str) -> dict[str, Path]:
    """Returns the file or folder of the game's engine, of NumPy and of the game's libraries, by name."""
    libraries = {name: part_path(name) for name in ("numpy", *find_game(game).libraries)}
    return libraries | {engine_module(game): engine_path(game)}


def library_folders(game: str) -> list[Path]:
    """Returns where a seat of this game imports from, with the standard library first."""
    standard, packages = Path(sysconfig.get_path("stdlib")), packages_of(game)
    extensions = Path(sysconfig.get_config_var("DESTSHARED") or standard / "lib-dynload")
    # A wheel keeps the shared libraries that it links to beside its package.
    linked = (path.with_name(f"{name}.libs") for name, path in packages.items())
    return [standard, extensions, part_path("engines"), *packages.values(), *filter(Path.exists, linked)]
