"""Tells which class attributes a bot has, and gives it a variant's values."""

import ast
import inspect
import os
from collections.abc import Mapping
from numbers import Integral, Real

from bots.api import Bot
from bots.overrides import MOST_ATTRIBUTES, Values, assignments
from bots.sandbox.inside.compiler import compile_file
from bots.sandbox.inside.finder import Survey


def attributes_of(bot_class: type[Bot]) -> dict[str, object]:
    """Numbers have their values. Of other plain data only the sort matters, and it may be large."""
    found: dict[str, object] = {}
    for name in dir(bot_class):
        if name.startswith("__") or name in ("game", "seat", "rng", "history") or len(name) > 100:
            continue
        match value := inspect.getattr_static(bot_class, name, Bot):
            case bool() | None:
                found[name] = value
            case Integral():
                found[name] = int(value)
            case Real():
                found[name] = float(value)
            case str():
                found[name] = ""
            case tuple() | list() | dict() | set() | frozenset():
                found[name] = []
    return dict(list(found.items())[:MOST_ATTRIBUTES])


def with_lines(found: Survey, folder: str, lines: Mapping[str, Values]) -> Survey:
    """They are changed before a file runs, so that whatever it works out from them follows."""
    bytecode = dict(found.bytecode)
    for file, values in lines.items():
        path = os.path.join(folder, *file.split("/"))
        tree = compile_file(path, ast.PyCF_ONLY_AST)
        for name, node in dict(assignments(tree.body)).items():
            if name in values:
                node.value = ast.parse(repr(values[name]), mode="eval").body
                for part in ast.walk(node.value):
                    ast.copy_location(part, node)
        bytecode[path] = compile(tree, path, "exec", dont_inherit=True)
    return found._replace(bytecode=bytecode)


def set_attributes(bot_class: type[Bot], values: Values) -> None:
    """For those that no single line sets. Each goes on the class that defines it, where code may look."""
    for name, value in values.items():
        owner = next((base for base in bot_class.__mro__ if name in vars(base)), bot_class)
        setattr(owner, name, value)
    # The `__init__` of a dataclass has its own copy of the defaults.
    if values and hasattr(bot_class, "__dataclass_fields__"):
        parameters = list(inspect.signature(bot_class.__init__).parameters.values())[1:]
        bot_class.__init__.__defaults__ = tuple(
            values.get(each.name, each.default) for each in parameters if each.kind is not each.KEYWORD_ONLY
        )
        if keywords := bot_class.__init__.__kwdefaults__:
            keywords.update({name: values[name] for name in keywords.keys() & values.keys()})
