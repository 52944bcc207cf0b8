"""The editor offers these completions. They are read off the real classes, so they hold for any game."""

import ast
import inspect
import sys
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from random import Random
from textwrap import dedent
from typing import TypedDict

from bots.api import Bot
from engines.registry import engine_module, find_game


class Completion(TypedDict):
    name: str
    # The parameters read like `(seat)`. They are empty for a name that cannot be called.
    parameters: str
    doc: str
    # The owner is the class or module that has the name.
    owner: str


class Vocabulary(TypedDict):
    # The key is the word before the dot: `self`, `rng`, `state`, `action`, or an engine class in lower case.
    members: dict[str, list[Completion]]
    # These names can be imported from the engine.
    names: list[Completion]


@cache
def vocabulary(game_name: str) -> Vocabulary:
    game = find_game(game_name)
    engine = sys.modules[engine_module(game.name)]
    start = game.setup(Random(0), min(game.table_sizes), "")
    state = game.view_for(start, start.player)
    exported = {name: getattr(engine, name) for name in _exports(engine)}
    classes = {
        name.lower(): value
        for name, value in exported.items()
        if isinstance(value, type) and not isinstance(game, value) and not isinstance(state, value)
    }
    action = next(iter(state.legal_actions()), "")
    classes |= {"self": Bot, "rng": Random, "state": type(state), "action": type(action)}
    return {
        "members": {word: list(_members(owner)) for word, owner in classes.items()},
        "names": [_completion(name, value, engine.__name__) for name, value in exported.items()],
    }


def _exports(module: object) -> list[str]:
    """Returns the module's `__all__`, or else the public names that come from its own package."""
    if hasattr(module, "__all__"):
        return list(module.__all__)
    package = vars(module)["__name__"].partition(".")[0]
    return [
        name
        for name, value in vars(module).items()
        if not name.startswith("_")
        and not inspect.ismodule(value)
        and str(getattr(value, "__module__", package)).partition(".")[0] == package
    ]


def _members(owner: type) -> Iterator[Completion]:
    """The members of `str` and `tuple` are left out, since they would bury an action's own."""
    found: dict[str, Completion] = {}
    for base in reversed(owner.__mro__):
        if base.__module__ == "builtins":
            continue
        docs = _attribute_docs(base)
        for name, value in (dict(vars(base)) | dict.fromkeys(inspect.get_annotations(base))).items():
            if not name.startswith("_"):
                found[name] = _completion(name, value, owner.__name__, docs.get(name, ""))
    yield from found.values()


def _completion(name: str, value: object, owner: str, doc: str = "") -> Completion:
    if isinstance(value, classmethod | staticmethod):
        value = value.__func__
    is_called = callable(value)
    if is_called or inspect.isdatadescriptor(value):
        doc = inspect.cleandoc(value.__doc__ or doc)
    summary = " ".join(doc.partition("\n\n")[0].split())
    return {"name": name, "parameters": _parameters(value), "doc": summary, "owner": owner}


def _parameters(value: object) -> str:
    if not callable(value) or isinstance(value, type):
        return ""
    try:
        parameters = list(inspect.signature(value).parameters.values())
    except (TypeError, ValueError):  # Compiled code need not have a signature.
        return "(…)"
    # A compiled class method calls its class `type`.
    if parameters and parameters[0].name in ("self", "cls", "type"):
        del parameters[0]
    return f"({', '.join(str(each.replace(annotation=each.empty)) for each in parameters)})"


def _attribute_docs(owner: type) -> dict[str, str]:
    """Finds the string under each annotation in the source, since Python itself does not keep it."""
    try:
        definition = ast.parse(dedent(inspect.getsource(owner))).body[0]
    except (OSError, TypeError, SyntaxError):
        return {}
    docs = {}
    for pair in pairwise(ast.iter_child_nodes(definition)):
        match pair:
            case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(doc))):
                docs[name] = doc
    return docs
