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
    "A bot can read its files, but cannot change them. Open a file with mode 'r' or 'rb', not 'r+'. "
    "Open a database with sqlite3.connect."
)
_FORBIDDEN = (
    "A bot cannot write files, read outside its own folder, start threads or processes, or use the network. "
    "To remember something during a game, store it on self. To write to the log, use print."
)
_MOST_FRAMES = 8


class Problem(Exception):
    """`code` is a key of `faults.REPORTED`."""

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(detail)
        self.code = code
        self.detail = detail


class NoKeyboard(BaseException):
    """This is not an Exception, so that a loop which asks again after bad input does not spin for ever."""


def own_name(filename: str | None, folder: str) -> str | None:
    """Returns the path as the author knows it, or None for a file that is not theirs."""
    if folder and filename and filename.startswith(folder + os.sep):
        return filename[len(folder) + 1 :].replace(os.sep, "/")
    return None


def not_an_action(value: object, place: str) -> Problem:
    fix = "Return one of state.legal_actions(), or its text."
    if value is None:
        fix = "A return statement may be missing. choose must always return one of state.legal_actions()."
    elif isinstance(value, list | tuple):
        fix = "Return one action at a time. If the turn has another action, choose is called again."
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
    """Yields the files and folders of that name, in any letter case, as seen from the bot's folder."""
    for parent, folders, files in os.walk(folder):
        for name in (*files, *folders):
            if name.lower() == wanted.lower():
                yield os.path.relpath(os.path.join(parent, name)).replace(os.sep, "/")


def _advise_on_file(missing: str, folder: str) -> str:
    route = missing.removeprefix(folder).replace("\\", "/").split("/")
    if meant := next(_paths_named(route[-1], folder), ""):
        return f"Did you mean {meant!r}? Capital letters matter, and folders are separated by /."
    if any(part.startswith(".") and part.strip(".") for part in route):
        return "Files and folders whose names begin with a dot are left out of an upload. Rename yours."
    return (
        "That file is not in the upload. Send your data files and your bot together in one zip. "
        "Open each file by its path from the bot's folder, such as 'data/weights.txt'."
    )


def _modules_named(stem: str, folder: str) -> list[str]:
    folders = (path for path in _paths_named(stem, folder) if os.path.isdir(os.path.join(folder, path)))
    return [*_paths_named(f"{stem}.py", folder), *folders]


def _advise_on_module(missing: str, folder: str, libraries: Sequence[Library]) -> str:
    top, stem = missing.partition(".")[0], missing.rpartition(".")[2]
    if top in RESERVED and _modules_named(top, folder):
        return (
            f"The name {top} is taken: import {top} always loads the site's own {top}, and never yours. "
            "Rename your file or folder, and change the lines that import it."
        )
    if top in RESERVED:
        taken = f"The name {top} always means the site's own {top}."
        return f"{_available(libraries)} {taken} {_advise_on_versions()}"
    if sent := _modules_named(stem, folder):
        return f"Did you mean {sent[0]!r}? Import it by that path. Capital letters matter."
    if top not in (missing, PACKAGE):
        return f"Check the spelling of {missing}. {_advise_on_versions()}"
    if providers([top], libraries):
        return (
            f"The check did not see that your bot uses {top}, so {top} was not loaded. "
            f"Put the line import {top} at the top of your bot's main file."
        )
    if top in sys.stdlib_module_names:
        return f"Bots run on Python {own_runtime().python}, which is installed here without {top}."
    return (
        f"{_available(libraries)} {_advise_on_versions()} If {top} is your own file, it is missing from "
        "the upload: send it and your bot together in one zip."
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
                "Remove that call. choose gets the position in its argument, state. "
                "To step through your code, run arena debug on your own computer.",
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
            fix = "To change a database, first copy it into ':memory:' with the connection's backup method."
            return "blocked", f"{_READ_ONLY} {fix}"
        case Exception() if getattr(error, "sqlite_errorname", "") == "SQLITE_CANTOPEN":
            return (
                "crash",
                "The database file was not found, and a bot cannot create it. Check the path, "
                "and send the file and your bot together in one zip.",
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
                "The pickle needs a class from the script that saved it. Define or import that class in your "
                "bot's file, above the line that loads the pickle.",
            )
        case ImportError(name=library) | AttributeError(obj=ModuleType() as library) if _is_library(
            library, folder
        ):
            return "crash", f"{_advise_on_versions()} Check the spelling, and that the name exists there."
        case IllegalAction() if "sample" not in repr(error.args):
            return "crash", "Call state.apply(action) only with an action from that state's legal_actions()."
        case TypeError() if re.search("'(builtin_function_or_)?method'", repr(error.args)):
            return (
                "crash",
                "You may have forgotten the () after a method, as in state.legal_actions(). "
                "Look at the lines above this one too.",
            )
        case SystemExit():
            return (
                "crash",
                "Do not exit from a bot: remove the call of exit(). If the call belongs to code for running "
                'the file yourself, put that code under the line if __name__ == "__main__":',
            )
    return "crash", ""


def _trace(frames: Iterable[tuple[str, int, str, str]]) -> list[str]:
    return [
        f"  {name}:{line} in {function}: {linecache.getline(filename, line or 0).strip()[:100]}"
        for name, line, function, filename in frames
    ]
