"""A bot with other values for its parameters, as in `mine.py@depth=3,COW=55.5`.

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

from bots.bundle import Bundle
from bots.errors import UserError

MOST_ATTRIBUTES = 1000
_LISTED_NAMES = 60
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_NO_LITERAL = (ValueError, SyntaxError, TypeError, RecursionError, MemoryError)

# By the parameter's name.
Values = Mapping[str, object]


@dataclass(frozen=True, slots=True)
class Variant:
    """What a seat changes as it loads the bot."""

    attributes: Values = field(default_factory=dict)
    # By file.
    constants: Mapping[str, Values] = field(default_factory=dict)


AS_WRITTEN = Variant()


def split_values(text: str) -> dict[str, str]:
    """The text of each value in `depth=3,weights=(1,2)`."""
    texts: dict[str, str] = {}
    for part in re.split(r",(?=\s*\w+\s*=)", text.rstrip(", ")):
        name, _, value = (piece.strip() for piece in part.partition("="))
        if not (name.isidentifier() and value):
            raise UserError(f"{part!r:.60} sets nothing. Write values like this: mine.py@depth=3,cow=55.5")
        if name in texts:
            raise UserError(f"{name} is given two values. Keep one.")
        texts[name] = value
    return texts


def assignments(body: list[ast.stmt]) -> Iterator[tuple[str, ast.Assign | ast.AnnAssign]]:
    """The statements that give one name a value."""
    for node in body:
        match node:
            case ast.Assign(targets=[ast.Name(id=name)]):
                yield name, node
            case ast.AnnAssign(target=ast.Name(id=name), value=ast.expr()):
                yield name, node


class Parameters:
    """Those of one bot. `attributes` are as its seat reported them."""

    def __init__(self, bundle: Bundle, bot_class: str, bot_file: str, attributes: Values) -> None:
        self._bundle, self._bot_class, self._attributes = bundle, bot_class, attributes
        self._trees: dict[str, ast.Module] = {}
        for file, source in bundle.sources().items():
            with suppress(*_NO_LITERAL):
                self._trees[file] = ast.parse(source)
        constants = {file: _constants(tree) for file, tree in self._trees.items()}
        holders = Counter(name for found in constants.values() for name in found)
        # A name that several files have means the one in the bot's own.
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
                f"It has no {name:.60}, and nothing else to set. "
                f"Write a line such as {name:.60} = 3 inside the class, outside any method."
            )
        names = sorted(self.defaults, key=lambda known: known not in self._attributes)
        by_lower_case = {known.lower(): known for known in names}
        close = difflib.get_close_matches(name.lower(), by_lower_case, n=1)
        guess = f" Did you mean {by_lower_case[close[0]]}?" if close else ""
        listed = ", ".join(names[:_LISTED_NAMES]) + (" and more" if len(names) > _LISTED_NAMES else "")
        raise UserError(f"It has no {name:.60} to set.{guess} It has: {listed}.")

    def parse(self, texts: Mapping[str, str]) -> dict[str, object]:
        return {name: _parse(name, text, self.default(name)) for name, text in texts.items()}

    def variant(self, values: Values) -> Variant:
        constants: dict[str, dict[str, object]] = {}
        for name in values.keys() & self._files.keys():
            constants.setdefault(self._files[name], {})[name] = values[name]
        return Variant({name: values[name] for name in values if name in self._attributes}, constants)

    def written_in(self, values: Values) -> Bundle:
        """The bot's files with these values in their text, since a site plays a bot as its files stand."""
        files = dict(self._bundle.files)
        edits = [(*place, value) for name, value in values.items() for place in self._places(name)]
        for file, old, value in sorted(edits, key=lambda edit: (-edit[1].lineno, -edit[1].col_offset)):
            lines = files[file].splitlines(keepends=True)
            first, last = old.lineno - 1, (old.end_lineno or old.lineno) - 1
            before, after = lines[first][: old.col_offset], lines[last][old.end_col_offset :]
            lines[first : last + 1] = [before + repr(value).encode() + after]
            files[file] = b"".join(lines)
        return Bundle(files, self._bundle.notes)

    def _places(self, name: str) -> list[tuple[str, ast.expr]]:
        """Where the files give it its value."""
        bodies = [(file, self._trees[file].body)] if (file := self._files.get(name)) else []
        if name in self._attributes:
            holders = [
                (file, node)
                for file, tree in self._trees.items()
                for node in tree.body
                if isinstance(node, ast.ClassDef) and name in dict(assignments(node.body))
            ]
            holders = [held for held in holders if held[1].name == self._bot_class] or holders
            if len(holders) != 1:
                raise UserError(f"No single line sets {name}. Write its value into the bot yourself.")
            bodies.append((holders[0][0], holders[0][1].body))
        return [(file, value) for file, body in bodies if (value := dict(assignments(body))[name].value)]


def _constants(tree: ast.Module) -> dict[str, object]:
    found = {}
    for name, node in dict(assignments(tree.body)).items():
        if name.isupper() and node.value:
            with suppress(*_NO_LITERAL):
                found[name] = ast.literal_eval(node.value)
    return found


def _parse(name: str, text: str, default: object) -> object:
    """As a value of the same sort as the one that it replaces."""
    try:
        value, is_literal = ast.literal_eval(text), True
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
    elif is_literal or default is None:
        return value
    else:
        wanted = "a Python literal, such as (1, 2)"
    raise UserError(f"{name} cannot be {text!r:.60}. Write {wanted}.")
