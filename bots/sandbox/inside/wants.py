"""Finds the modules that a bot would like, so that the check can give it their libraries."""

import dis
import os
import sys
from collections.abc import Collection, Iterator
from importlib.machinery import PathFinder
from types import CodeType


def named_in(code: CodeType, modules: Collection[str]) -> Iterator[str]:
    """Yields those modules that the code's import statements name, unless the bot has such a file."""
    # Few functions hold such a name, and only those are worth reading.
    if any(name.partition(".")[0] in modules for name in code.co_names):
        for step in dis.get_instructions(code):
            top = step.argval.partition(".")[0] if step.opname == "IMPORT_NAME" else ""
            if top in modules and not _is_own(top, code.co_filename):
                yield top
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from named_in(constant, modules)


def _is_own(name: str, importing_file: str) -> bool:
    spec = PathFinder.find_spec(name, [os.path.dirname(importing_file), *sys.path])
    return bool(spec and spec.origin)


def missed_in(error: BaseException | None) -> Iterator[str]:
    """Yields the modules whose absence led to the error. A pickle imports modules that no statement names."""
    seen = []
    while error and error not in seen:
        if isinstance(error, ModuleNotFoundError) and error.name:
            yield error.name.partition(".")[0]
        seen.append(error)
        error = error.__cause__ or error.__context__
