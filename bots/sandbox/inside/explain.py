"""Turns what went wrong in a bot into words for its author: their own files and lines, none of ours."""

import errno
import linecache
import os
import re
import reprlib
import sys
import traceback
from collections.abc import Iterable, Iterator, Sequence
from types import ModuleType

from bots.libraries import Library, providers
from bots.runtime import own_runtime
from bots.sandbox.inside.syntax import advise_on_syntax
from engines import IllegalAction
from engines.registry import all_games

PACKAGE = "_upload"
RESERVED = ("bots", "engines", "numpy")
_READ_ONLY = (
    "A bot can only read. Open a file with mode 'r' or 'rb', not 'r+', and a database with sqlite3.connect."
)
_FORBIDDEN = (
    "A bot cannot write files, read outside its own folder, start threads or processes, or use the network. "
    "Keep state on self, and use print for logging."
)
_MOST_FRAMES = 8


class Problem(Exception):
    """`code` is a key of `faults.REPORTED`."""

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(detail)
        self.code = code
        self.detail = detail


class NoKeyboard(BaseException):
    """Not an Exception, so that a loop which asks again after bad input does not spin for ever."""


def own_name(filename: str | None, folder: str) -> str | None:
    """The path as the author knows it, or None for a file that is not theirs."""
    if folder and filename and filename.startswith(folder + os.sep):
        return filename[len(folder) + 1 :].replace(os.sep, "/")
    return None


def not_an_action(value: object, place: str) -> Problem:
    fix = "Return one of state.legal_actions(), or its text."
    if value is None:
        fix = "Every path through it must end in a return of one of state.legal_actions()."
    elif isinstance(value, list | tuple):
        fix = "Return one action: choose is called again for the next action of the same turn."
    return Problem("no_action", f"{place and f'{place}: '}choose returned {reprlib.repr(value)}. {fix}")


def diagnose(
    error: BaseException, folder: str, last_place: str = "", libraries: Sequence[Library] = ()
) -> Problem:
    """`last_place` is named if no line of the bot's was running."""
    if isinstance(error, SyntaxError) and (name := own_name(error.filename, folder)):
        text = (error.text or "").strip()[:200]
        quoted = text and f"\n    {text}"
        what = f"{type(error).__name__}: {error.msg}"
        advice = advise_on_syntax(str(error.msg), text)
        return Problem("syntax", f"{name}:{error.lineno or 1}: {what}{quoted}\n{advice}")
    frames = [
        (name, line, frame.f_code.co_name, frame.f_code.co_filename)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if (name := own_name(frame.f_code.co_filename, folder))
    ]
    code, advice = _classify(error, folder, libraries)
    place = f"{frames[-1][0]}:{frames[-1][1]}: " if frames else last_place and f"{last_place}: "
    lines = [
        place + _describe(error, folder),
        advice,
        *getattr(error, "__notes__", []),
        *_trace(frames[-_MOST_FRAMES:]),
    ]
    return Problem(code, "\n".join(filter(None, lines)))


def _paths_named(wanted: str, folder: str) -> Iterator[str]:
    """Files and folders, in any letter case, as seen from the bot's own folder."""
    for parent, folders, files in os.walk(folder):
        for name in (*files, *folders):
            if name.lower() == wanted.lower():
                yield os.path.relpath(os.path.join(parent, name)).replace(os.sep, "/")


def _advise_on_file(missing: str, folder: str) -> str:
    route = missing.removeprefix(folder).replace("\\", "/").split("/")
    if meant := next(_paths_named(route[-1], folder), ""):
        return f"From the bot's own folder, that file is {meant!r}. Mind the case, and use /."
    if any(part.startswith(".") and part.strip(".") for part in route):
        return "Files and folders whose names begin with a dot are left out of an upload. Rename it."
    return (
        "It is not in the upload. Send data files in one zip with the bot, and open them by a relative path."
    )


def _modules_named(stem: str, folder: str) -> list[str]:
    folders = (path for path in _paths_named(stem, folder) if os.path.isdir(os.path.join(folder, path)))
    return [*_paths_named(f"{stem}.py", folder), *folders]


def _advise_on_module(missing: str, folder: str, libraries: Sequence[Library]) -> str:
    top, stem = missing.partition(".")[0], missing.rpartition(".")[2]
    if top in RESERVED and _modules_named(top, folder):
        return (
            f"The name {top} is taken: it means the arena's own {top}, and never a file or a folder "
            "of yours. Rename yours, and its imports."
        )
    if top in RESERVED:
        return f"{_available(libraries)} The name {top} is taken by one of those. {_advise_on_versions()}"
    if sent := _modules_named(stem, folder):
        return f"From the bot's own folder, that is {sent[0]!r}. Import it by that path, and mind the case."
    if top not in (missing, PACKAGE):
        return f"Check the spelling of {missing}. {_advise_on_versions()}"
    if providers([top], libraries):
        return (
            f"The check did not see that the bot uses it. Put import {top} at the top of the bot's main file."
        )
    if top in sys.stdlib_module_names:
        return f"The Python that bots run on, {own_runtime().python}, is installed without that module."
    return (
        f"{_available(libraries)} {_advise_on_versions()} The upload has no .py file of that name: "
        "if it is one of yours, send it in one zip with the bot."
    )


def _available(libraries: Sequence[Library]) -> str:
    names = [
        *(name for game in all_games().values() for name in game.libraries),
        *(library.main_module for library in libraries),
    ]
    listed = "".join(f"{name}, " for name in names)
    return (
        f"A bot can import the standard library, numpy, {listed}engines, bots.api and its own files. "
        "To allow a library on your own machine, or on a site that you run, name it in ARENA_LIBRARIES."
    )


def _advise_on_versions() -> str:
    return f"Bots run on {own_runtime()}."


def _is_library(module: object, folder: str) -> bool:
    top = str(getattr(module, "__name__", module)).partition(".")[0]
    is_hidden = own_name(getattr(sys.modules.get(top), "__file__", None), folder)
    return top in ("numpy", *sys.stdlib_module_names) and not is_hidden


def _describe(error: BaseException, folder: str) -> str:
    if isinstance(error, NoKeyboard):
        return "input() or breakpoint() was called, but nobody is there to type."
    try:
        text = str(error).replace(folder + os.sep, "").replace(f"{PACKAGE}.", "")[:900]
    except Exception:
        text = ""
    if isinstance(error, ImportError) and error.path:
        text = text.replace(f" ({error.path})", "")
    name = "MemoryError" if isinstance(error, MemoryError) else type(error).__name__
    return f"{name}: {text}" if text else name


def _classify(error: BaseException, folder: str, libraries: Sequence[Library]) -> tuple[str, str]:
    match error:
        case MemoryError() | OSError(errno=errno.ENOMEM):
            return "memory", ""
        case Exception() if re.search("(can't|Failed to) allocate memory|bad_alloc", repr(error.args)):
            return "memory", ""  # PyTorch and ONNX Runtime have errors of their own for it.
        case NoKeyboard():
            return (
                "input",
                "Remove the call: choose gets the position as its argument. "
                "To step through a decision, use arena debug.",
            )
        case OSError(errno=errno.ENOEXEC):
            return "native", ""
        case OSError() | ImportError() if "failed to map segment" in repr(error.args):
            return "native", ""
        case ModuleNotFoundError(name=str(name)):
            return "import", _advise_on_module(name, folder, libraries)
        case ImportError(name=str(name)) if name in RESERVED and _modules_named(name, folder):
            return "import", _advise_on_module(name, folder, libraries)
        case PermissionError(filename=str(path)) if os.path.isfile(path) and own_name(
            os.path.abspath(path), folder
        ):
            return "blocked", f"{_READ_ONLY} {_FORBIDDEN}"
        case PermissionError():
            return "blocked", _FORBIDDEN
        case Exception() if getattr(error, "sqlite_errorname", "") in ("SQLITE_READONLY", "SQLITE_PERM"):
            return "blocked", f"{_READ_ONLY} To change one, copy it into ':memory:' with backup."
        case Exception() if getattr(error, "sqlite_errorname", "") == "SQLITE_CANTOPEN":
            return (
                "crash",
                "A bot cannot make a database file. Send it in one zip with the bot, and check its path.",
            )
        case RuntimeError() if "can't start new thread" in repr(error.args):
            return "blocked", _FORBIDDEN
        case FileNotFoundError() if "temporary directory" in repr(error.args):
            return "blocked", _FORBIDDEN
        case FileNotFoundError():
            return "crash", _advise_on_file(str(error.filename or error).removesuffix(" not found."), folder)
        case AttributeError() if "module '__main__'" in repr(error.args):
            return (
                "crash",
                "That pickle names a class of the script that wrote it. Define or import that class in the "
                "bot's file, above the line that loads it.",
            )
        case ImportError(name=library) | AttributeError(obj=ModuleType() as library) if _is_library(
            library, folder
        ):
            return "crash", f"{_advise_on_versions()} Check that they have it."
        case IllegalAction() if "sample" not in repr(error.args):
            return "crash", "Apply only actions from that same state's legal_actions()."
        case SystemExit():
            return (
                "crash",
                'Do not exit. Put code that runs the file as a script under if __name__ == "__main__":',
            )
    return "crash", ""


def _trace(frames: Iterable[tuple[str, int, str, str]]) -> list[str]:
    return [
        f"  {name}:{line} in {function}: {linecache.getline(filename, line or 0).strip()[:100]}"
        for name, line, function, filename in frames
    ]
