"""Compiles a bot's source."""

import ast
from contextlib import suppress
from typing import Any


def compile_file(path: str, flags: int = 0) -> Any:
    with open(path, "rb") as file:
        source = file.read()
    try:
        return compile(source, path, "exec", flags, dont_inherit=True)
    except IndentationError:
        # Tabs mixed with spaces are taken if only one meaning fits the usual tab widths.
        readings = {}
        for width in (4, 8) if b"\t" in source else ():
            with suppress(SyntaxError):
                tree = ast.parse(_expand_indents(source, width), path)
                readings[ast.dump(tree)] = tree
        if len(readings) != 1:
            raise
    return compile(readings.popitem()[1], path, "exec", flags, dont_inherit=True)


def _expand_indents(source: bytes, width: int) -> bytes:
    lines = ((line, line.lstrip(b" \t")) for line in source.split(b"\n"))
    return b"\n".join(line[: len(line) - len(code)].expandtabs(width) + code for line, code in lines)
