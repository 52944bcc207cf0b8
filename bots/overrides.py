"""Overrides, which give a bot's parameters other values, as in `mine.py@depth=3,WEIGHT=55.5`.

A parameter is a class attribute that holds plain data, or a constant in capitals at the top level of a file.
"""

import ast
import difflib
import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from types import NoneType

from bots.bundle import Bundle
from bots.errors import UserError

MOST_ATTRIBUTES = 1000
_LISTED_NAMES = 60
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_COLLECTIONS = (tuple, list, dict, set)
_NO_LITERAL = (ValueError, SyntaxError, TypeError, RecursionError, MemoryError)

# The keys are the names of parameters.
Values = Mapping[str, object]


@dataclass(frozen=True, slots=True)
class Overrides:
    """The values that a bot's process changes as it loads the bot."""

    attributes: Values = field(default_factory=dict)
    # The keys are files, and within a file the names that `assignments` yields.
    lines: Mapping[str, Values] = field(default_factory=dict)


AS_WRITTEN = Overrides()


def split_values(text: str) -> dict[str, str]:
    """Splits a text such as `depth=3,weights=(1,2)` into the text of each value."""
    texts: dict[str, str] = {}
    for part in re.split(r",(?=\s*\w+\s*=)", text.rstrip(", ")):
        name, _, value = (piece.strip() for piece in part.partition("="))
        if not (name.isidentifier() and value):
            raise UserError(f"{part!r:.60} sets nothing. Write values like this: mine.py@depth=3,weight=55.5")
        if name in texts:
            raise UserError(f"{name} is given two values. Keep one.")
        texts[name] = value
    return texts


def assignments(body: list[ast.stmt], prefix: str = "") -> Iterator[tuple[str, ast.Assign | ast.AnnAssign]]:
    """Yields the statements that give one name a value. A name in a class is written as in `Mine.depth`."""
    for node in body:
        match node:
            case (
                ast.Assign(targets=[ast.Name(id=name)])
                | ast.AnnAssign(target=ast.Name(id=name), value=ast.expr())
            ):
                yield prefix + name, node
            case ast.ClassDef():
                yield from assignments(node.body, f"{prefix}{node.name}.")


class Parameters:
    """The parameters of one bot. `attributes` are those that the bot's process reported."""

    def __init__(self, bundle: Bundle, bot_class: str, bot_file: str, attributes: Values) -> None:
        self._bundle, self._attributes = bundle, attributes
        self._bot_class, self._bot_file = bot_class, bot_file
        # The keys are files, and within a file the names that are assigned.
        self._written: dict[str, dict[str, ast.expr]] = {}
        for file, source in bundle.sources().items():
            with suppress(*_NO_LITERAL):
                lines = assignments(ast.parse(source).body)
                self._written[file] = {name: node.value for name, node in lines if node.value}
        constants = {file: _constants(written) for file, written in self._written.items()}
        holders = Counter(name for found in constants.values() for name in found)
        # If several files define a name, the name means the constant in the file of the bot's class.
        self._files = {
            name: file
            for file, found in constants.items()
            for name in found
            if file == bot_file or holders[name] == 1
        }
        self.defaults = {name: constants[file][name] for name, file in self._files.items()} | dict(attributes)

    def default(self, name: str) -> object:
        if name in self.defaults:
            return self.defaults[name]
        if not self.defaults:
            raise UserError(
                f"The bot has no parameter {name:.60}, and no other parameter either. "
                f"Write a line such as {name:.60} = 3 inside the class, outside any method."
            )
        names = sorted(self.defaults, key=lambda known: known not in self._attributes)
        by_lower_case = {known.lower(): known for known in names}
        close = difflib.get_close_matches(name.lower(), by_lower_case, n=1)
        guess = f" Did you mean {by_lower_case[close[0]]}?" if close else ""
        listed = ", ".join(names[:_LISTED_NAMES]) + (" and more" if len(names) > _LISTED_NAMES else "")
        raise UserError(f"The bot has no parameter {name:.60}.{guess} Its parameters are: {listed}.")

    def parse(self, texts: Mapping[str, str]) -> dict[str, object]:
        return {name: _parse(name, text, self.default(name)) for name, text in texts.items()}

    def overrides(self, values: Values) -> Overrides:
        """Overrides the lines that `written_in` would change, so that the submitted bot plays as tested."""
        lines: dict[str, dict[str, object]] = {}
        for name, value in values.items():
            for file, full_name in self._constant_line(name) + self._class_line(name):
                lines.setdefault(file, {})[full_name] = value
        return Overrides({name: values[name] for name in values if name in self._attributes}, lines)

    def written_in(self, values: Values) -> Bundle:
        """Returns the bot's files with these values written in, since a site plays the files as they are."""
        for name in values:
            if name in self._attributes and not self._class_line(name):
                raise UserError(
                    f"{name} cannot be changed for you, because no single line of the bot sets it. "
                    "Write the value into the bot yourself."
                )
        files = dict(self._bundle.files)
        edits = [
            (file, self._written[file][name], value)
            for file, changed in self.overrides(values).lines.items()
            for name, value in changed.items()
        ]
        for file, old, value in sorted(edits, key=lambda edit: (-edit[1].lineno, -edit[1].col_offset)):
            lines = files[file].splitlines(keepends=True)
            first, last = old.lineno - 1, (old.end_lineno or old.lineno) - 1
            before, after = lines[first][: old.col_offset], lines[last][old.end_col_offset :]
            lines[first : last + 1] = [before + repr(value).encode() + after]
            files[file] = b"".join(lines)
        return Bundle(files, self._bundle.notes)

    def _constant_line(self, name: str) -> list[tuple[str, str]]:
        return [(self._files[name], name)] if name in self._files else []

    def _class_line(self, name: str) -> list[tuple[str, str]]:
        """Returns the file and full name of the line that sets this attribute, if that line is clear."""
        found = [
            (file, full_name)
            for file, written in self._written.items()
            for full_name in written
            if name in self._attributes and full_name.partition(".")[2] == name
        ]
        if (own := (self._bot_file, f"{self._bot_class}.{name}")) in found:
            return [own]
        return found if len(found) == 1 else []


def _constants(written: Mapping[str, ast.expr]) -> dict[str, object]:
    found = {}
    for name, value in written.items():
        if name.isupper() and name.isidentifier():
            with suppress(*_NO_LITERAL):
                found[name] = ast.literal_eval(value)
    return found


def _parse(name: str, text: str, default: object) -> object:
    """Reads the text as a value of the same sort as the default that it replaces."""
    try:
        value, is_literal = ast.literal_eval(text), True
        ast.literal_eval(repr(value))  # The value is written into the bot, where `inf` is undefined.
    except _NO_LITERAL:
        value, is_literal = text, False
    if isinstance(default, bool):
        if text.lower() in _TRUTH:
            return _TRUTH[text.lower()]
        wanted = "true or false"
    elif isinstance(default, int | float):
        with suppress(OverflowError):
            if type(value) in (int, float) and math.isfinite(value):
                return float(value) if isinstance(default, float) else value
        wanted = "a number, such as 3 or 55.5"
    elif isinstance(default, str):
        return value if isinstance(value, str) else text
    elif default is None or (is_literal and isinstance(value, (*_COLLECTIONS, type(default), NoneType))):
        return value
    else:
        wanted = "a Python literal, such as (1, 2)"
    raise UserError(f"{name} cannot be {text!r:.60}. Write {wanted}.")
