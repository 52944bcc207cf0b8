"""What the two ways of starting a seat have in common."""

import os
import sys
import sysconfig
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, Protocol

from bots.libraries import Library, find_library, paths_of
from bots.sandbox.log import Log
from engines.parts import part_path
from engines.registry import engine_module, engine_path, find_game, game_names, plugins

# Some Pythons do not start without one of these.
NEEDED_TO_START = ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PYTHONHOME")
# A seat can start no threads, and libraries read these variables as they load.
_ONE_THREAD = {
    **{f"{library}_NUM_THREADS": "1" for library in ("OPENBLAS", "OMP", "MKL", "NUMBA")},
    "JOBLIB_MULTIPROCESSING": "0",
}


class SandboxError(RuntimeError):
    """The platform's own failure. It is never a bot's loss."""


class Kit(NamedTuple):
    """What a seat has loaded before it reads its bot. The bot can use all of it."""

    game: str
    # The operator's libraries are named as pip names them, in order.
    libraries: tuple[str, ...] = ()
    # A seat without NumPy starts sooner, and can still import it.
    has_numpy: bool = False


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
    def start(self, kit: Kit, folder: Path, log: Log, native_code: bool) -> SeatProcess: ...

    def close(self) -> None: ...


def interpreter_command(kit: Kit, module: str, *arguments: str) -> list[str]:
    """A new interpreter that has this kit and no more, and calls the module's `main`."""
    packages = {name: part_path(name) for name in ("bots", "engines")} | _packages_of(kit.game)
    paths = _library_paths(kit.libraries)
    roots = [path.parents[name.count(".")] for name, path in packages.items()] + [one.parent for one in paths]
    engines = {kit.game: plugins().engines[kit.game]}
    libraries = [_library(name) for name in kit.libraries]
    imports = {
        "loaded": ["numpy"] * kit.has_numpy + [name for one in libraries for name in one.modules],
        "allowed": ["numpy", *(name for one in libraries for name in one.all_modules)],
        "folders": list(map(str, [part_path("engines"), *_packages_of(kit.game).values(), *paths])),
    }
    boot = (
        f"import sys; standard = sys.path[:]; sys.path += {list(dict.fromkeys(map(str, roots)))!a}; "
        f"from engines.registry import load; load({engines!a}, {game_names()!a}); "
        "from bots.sandbox.inside.libraries import Imports; "
        f"from {module} import main; main(Imports(standard, **{imports!a}), *sys.argv[1:])"
    )
    return [sys.executable, "-S", "-P", "-B", "-X", "utf8", "-c", boot, *arguments]


def interpreter_environment() -> dict[str, str]:
    needed = {name: os.environ[name] for name in (*NEEDED_TO_START, "SYSTEMROOT") if name in os.environ}
    return {"PYTHONHASHSEED": "0"} | _ONE_THREAD | needed


def _library(name: str) -> Library:
    if library := find_library(name):
        return library
    raise SandboxError(f"The library {name} is not installed.")


def _library_paths(names: Iterable[str]) -> list[Path]:
    paths = list(dict.fromkeys(path for name in names for path in paths_of(name)))
    # Some libraries look NumPy's version up.
    return paths and [*paths, *part_path("numpy").parent.glob("numpy-*.dist-info")]


def _packages_of(game: str) -> dict[str, Path]:
    """Returns the file or folder of the game's engine, of NumPy and of the game's libraries, by name."""
    libraries = {name: part_path(name) for name in ("numpy", *find_game(game).libraries)}
    return libraries | {engine_module(game): engine_path(game)}


def library_folders(kit: Kit) -> list[Path]:
    """Returns where a seat with this kit imports from, with the standard library first."""
    standard, packages = Path(sysconfig.get_path("stdlib")), _packages_of(kit.game)
    extensions = Path(sysconfig.get_config_var("DESTSHARED") or standard / "lib-dynload")
    # A wheel keeps the shared libraries that it links to beside its package.
    linked = filter(Path.exists, (path.with_name(f"{name}.libs") for name, path in packages.items()))
    ours = [standard, extensions, part_path("engines")]
    return [*ours, *packages.values(), *linked, *_library_paths(kit.libraries)]
