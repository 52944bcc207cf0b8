"""Turns what went wrong in a bot into words for its author: their own files and lines, none of ours."""

import errno
import linecache
import os
import reprlib
import traceback
from collections.abc import Iterable
from types import FrameType

from engines import IllegalAction

PACKAGE = "_upload"
_AVAILABLE = (
    "A bot can import the standard library, numpy, engines, bots.api and its own files. "
    "If that is a file of yours, send the whole folder as a zip."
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


def place_of(frame: FrameType | None, folder: str) -> str:
    while frame is not None:
        if name := own_name(frame.f_code.co_filename, folder):
            return f"{name}:{frame.f_lineno or frame.f_code.co_firstlineno}"
        frame = frame.f_back
    return ""


def not_an_action(value: object, bot: object, folder: str) -> Problem:
    code = getattr(getattr(bot, "choose", None), "__code__", None)
    name = own_name(code.co_filename, folder) if code else None
    place = f"{name}:{code.co_firstlineno}: " if code and name else ""
    fix = "Return one of state.legal_actions(), or its text."
    if value is None:
        fix = "Every path through it must end in a return of one of state.legal_actions()."
    elif isinstance(value, list | tuple):
        fix = "Return one action: choose is called again for the next action of the same turn."
    return Problem("no_action", f"{place}choose returned {reprlib.repr(value)}. {fix}")


def diagnose(error: BaseException, folder: str) -> Problem:
    if isinstance(error, SyntaxError) and (name := own_name(error.filename, folder)):
        quoted = f"\n    {error.text.strip()[:200]}" if error.text else ""
        what = f"{type(error).__name__}: {error.msg}"
        return Problem(
            "syntax", f"{name}:{error.lineno or 1}: {what}{quoted}\nCorrect that line, or the one before it."
        )
    frames = [
        (name, line, frame.f_code.co_name, frame.f_code.co_filename)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if (name := own_name(frame.f_code.co_filename, folder))
    ]
    code, advice = _classify(error)
    if isinstance(error, FileNotFoundError) and (meant := _file_meant(str(error.filename), folder)):
        advice = f"From the bot's own folder, that file is {meant!r}. Mind the case, and use /."
    place = f"{frames[-1][0]}:{frames[-1][1]}: " if frames else ""
    lines = [
        place + _describe(error, folder),
        advice,
        *getattr(error, "__notes__", []),
        *_trace(frames[-_MOST_FRAMES:]),
    ]
    return Problem(code, "\n".join(filter(None, lines)))


def _file_meant(missing: str, folder: str) -> str:
    wanted = missing.replace("\\", "/").rpartition("/")[2].lower()
    paths = (
        os.path.join(parent, name)
        for parent, _, names in os.walk(folder)
        for name in names
        if name.lower() == wanted
    )
    return next((os.path.relpath(path).replace(os.sep, "/") for path in paths), "")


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


def _classify(error: BaseException) -> tuple[str, str]:
    match error:
        case MemoryError() | OSError(errno=errno.ENOMEM):
            return "memory", ""
        case NoKeyboard():
            return (
                "input",
                "Remove the call: choose gets the position as its argument. "
                "To step through a decision, use arena debug.",
            )
        case ModuleNotFoundError():
            return "import", _AVAILABLE
        case PermissionError():
            return "blocked", _FORBIDDEN
        case RuntimeError() if "can't start new thread" in repr(error.args):
            return "blocked", _FORBIDDEN
        case FileNotFoundError() if "temporary directory" in repr(error.args):
            return "blocked", _FORBIDDEN
        case FileNotFoundError():
            return "crash", "Send data files in one zip with the bot, and open them by a relative path."
        case AttributeError() if "module '__main__'" in repr(error.args):
            return (
                "crash",
                "That pickle names a class of the script that wrote it. Save plain arrays with numpy.savez.",
            )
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
