"""What the first seat of a version works out for the later ones: which files hold bots, and their bytecode.

It passes through a file that each seat closes before any of the bot's code runs, so it carries no notes.
"""

import marshal
import os
import warnings
from collections.abc import Iterator
from fcntl import F_GETFL, fcntl
from types import CodeType

from bots.sandbox.inside.compiler import compile_file
from bots.sandbox.inside.finder import Survey, survey

# Every file is compiled, needed or not, and on the first seat's loading time.
_MOST_SOURCE_BYTES = 500_000


def shared_survey(descriptor: int, folder: str) -> Survey | None:
    """None if this seat has to look for itself. Only the first is given a descriptor that can write."""
    try:
        if fcntl(descriptor, F_GETFL) & os.O_ACCMODE == os.O_RDONLY:
            # It is empty or cut short while the first seat is at work, and if that one gave up.
            return Survey(*marshal.loads(os.pread(descriptor, os.fstat(descriptor).st_size, 0)))
        if found := _with_bytecode(folder):
            os.write(descriptor, marshal.dumps(tuple(found)))
        return found
    except (EOFError, SyntaxError, ValueError, RecursionError, MemoryError, OSError):
        return None  # Loading the bot meets the same trouble, and explains it.
    finally:
        os.close(descriptor)


def _with_bytecode(folder: str) -> Survey | None:
    with warnings.catch_warnings(record=True) as warned:
        found = survey(folder)
        paths = [os.path.join(folder, file) for file in found.files]
        if sum(map(os.path.getsize, paths)) <= _MOST_SOURCE_BYTES:
            compiled = {path: compile_file(path) for path in paths}
            found.bytecode.update({path: code for path, code in compiled.items() if _travels_well(code)})
    # A warning belongs in the log of every game.
    return None if warned else found


def _travels_well(code: CodeType) -> bool:
    """A set that is written out in the source may come back in another order, and so change a game."""
    return list(_sets_in(code)) == list(_sets_in(marshal.loads(marshal.dumps(code))))


def _sets_in(code: CodeType) -> Iterator[list[object]]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _sets_in(constant)
        elif isinstance(constant, frozenset):
            yield list(constant)
