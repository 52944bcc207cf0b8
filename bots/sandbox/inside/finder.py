"""Finds the one bot class among an upload's files, or says why there is not exactly one."""

import ast
import difflib
import hashlib
import inspect
import os
import re
import sys
from contextlib import suppress
from types import CodeType, ModuleType
from typing import NamedTuple

from bots.api import Bot
from bots.sandbox.inside.compiler import compile_file
from bots.sandbox.inside.explain import Problem, own_name
from bots.sandbox.inside.importer import Importer
from engines.registry import all_games, game_names, name_meant

# Fingerprinting runs on the bot's loading time, so source beyond this is taken as plain bytes.
_MOST_PARSED_BYTES = 200_000
# Bots defined in these are sparring partners and dummies, unless there is no other.
_SIDE_SCRIPT = re.compile(
    r"(^|/)(tests?/|(test_[^/]*|[^/]*_test|tests?|conftest|train|training|train_[^/]*)\.py$)"
)
_SUGGESTED_GAMES = 10
_EXAMPLE = (
    "from bots.api import Bot\n\nclass MyBot(Bot):\n"
    '    game = "{game}"\n\n    def choose(self, state):\n        return state.legal_actions()[0]'
)


class Survey(NamedTuple):
    """What can be known of an upload without running it."""

    files: list[str]
    bot_files: list[str]
    # By path, of the files that are compiled already.
    bytecode: dict[str, CodeType]


def survey(folder: str) -> Survey:
    files = _python_files(folder)
    return Survey(files, files if len(files) == 1 else _files_with_bots(folder, files), {})


def find_bot(folder: str, known: Survey | None = None) -> type[Bot]:
    """Imports the files that define bots, and moves into the folder of the one found."""
    files, bot_files, bytecode = known or survey(folder)
    importer = Importer(folder, files, bot_files, bytecode)
    modules = []
    for file in bot_files:
        os.chdir(os.path.dirname(os.path.join(folder, file)))
        try:
            modules.append(importer.load(file))
        except Exception as error:
            if len(bot_files) > 1:
                error.add_note(
                    f"Several files define a bot: {', '.join(bot_files)}. To load only one of them, "
                    "add a line at the end of that file with your class's name: BOT = MyBot"
                )
            raise
    bot_class = _pick(modules, folder)
    _check_shape(bot_class, folder)
    if len(modules) > 1:
        os.chdir(os.path.dirname(_path_of(bot_class) or folder))
    return bot_class


def game_of(bot_class: type[Bot]) -> str:
    return name_meant(bot_class.game, game_names()) or ""


def describe(bot_class: type[Bot], folder: str) -> str:
    return f"{bot_class.__name__} in {own_name(_path_of(bot_class), folder)}"


def _path_of(found: type) -> str:
    return getattr(sys.modules.get(found.__module__), "__file__", None) or ""


def fingerprint(folder: str) -> str:
    """Uploads that differ only in comments, docstrings, layout and file names get the same fingerprint."""
    hashes, room = [], _MOST_PARSED_BYTES
    paths = [os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names]
    for path in sorted(paths, key=os.path.getsize):
        room -= os.path.getsize(path) * path.endswith(".py")
        # A file that does not parse is reported when it is loaded.
        with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
            if content := _essence(path, may_parse=room > 0):
                hashes.append(hashlib.sha256(content).digest())
    return hashlib.sha256(b"".join(sorted(hashes))).hexdigest()


def _essence(path: str, may_parse: bool) -> bytes:
    if os.path.basename(path).lower().startswith(("readme", "license", "licence")):
        return b""
    if not (may_parse and path.endswith(".py")):
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").digest()
    tree = compile_file(path, ast.PyCF_ONLY_AST)
    for node in ast.walk(tree):
        if isinstance(body := getattr(node, "body", None), list):
            body[:] = [s for s in body if not (isinstance(s, ast.Expr) and isinstance(s.value, ast.Constant))]
    return ast.unparse(tree).encode(errors="replace")


def _python_files(folder: str) -> list[str]:
    paths = (os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return sorted(own_name(path, folder) or "" for path in paths if path.endswith(".py"))


def _files_with_bots(folder: str, files: list[str]) -> list[str]:
    """Reads the files without running them, since a training script beside the bot must not start."""
    classes: list[tuple[str, str, set[str]]] = []
    chosen, with_choose, unreadable = set(), set(), []
    for file in files:
        try:
            tree = compile_file(os.path.join(folder, file), ast.PyCF_ONLY_AST)
        except SyntaxError as error:
            with open(os.path.join(folder, file), "rb") as source:
                if b"def choose" in source.read():
                    raise
            unreadable.append(error)
            continue
        for node in tree.body:
            match node:
                case ast.ClassDef(name=name, bases=bases, body=body):
                    classes.append((file, name, {ast.unparse(base).rpartition(".")[2] for base in bases}))
                    if any(getattr(member, "name", "") == "choose" for member in body):
                        with_choose.add(file)
                case ast.ImportFrom(names=aliases):
                    classes += [("", alias.asname, {alias.name}) for alias in aliases if alias.asname]
                case ast.Assign(targets=[ast.Name(id="BOT")], value=ast.Name() | ast.Attribute()):
                    chosen.add(file)
    known = {"Bot"}
    while more := {name for _, name, bases in classes if bases & known} - known:
        known |= more
    found = chosen or {file for file, _, bases in classes if file and bases & known} or with_choose
    if not found and unreadable:
        raise unreadable[0]
    return sorted(chosen or {file for file in found if not _SIDE_SCRIPT.search(file)} or found)


def _pick(modules: list[ModuleType], folder: str) -> type[Bot]:
    classes = list(
        dict.fromkeys(
            value
            for module in modules
            for value in vars(module).values()
            if isinstance(value, type) and own_name(_path_of(value), folder)
        )
    )
    bots = [found for found in classes if issubclass(found, Bot)]
    if not bots:
        raise _no_bot(classes, folder)
    candidates = [bot for bot in bots if any(vars(module).get("BOT") is bot for module in modules)]
    if not candidates:
        # A class that another extends is a helper, and so is one that could not play.
        complete = [bot for bot in bots if bot.choose is not Bot.choose and not inspect.isabstract(bot)]
        pool = [bot for bot in complete if hasattr(bot, "game")] or complete or bots
        candidates = [bot for bot in pool if not any(bot in other.__mro__[1:] for other in pool)]
    if len(candidates) > 1:
        listed = ", ".join(f"{bot.__name__} ({_place(bot, folder)})" for bot in candidates)
        raise Problem(
            "several",
            f"Each of these classes could be the bot: {listed}. To say which class plays, add a line such "
            f"as this at the end of its file: BOT = {candidates[-1].__name__}",
        )
    return candidates[0]


def _no_bot(classes: list[type], folder: str) -> Problem:
    for found in classes:
        if hasattr(found, "choose"):
            return Problem(
                "no_bot",
                f"{_place(found, folder)}: {found.__name__} does not extend Bot. "
                "Start the file with the line from bots.api import Bot, "
                f"and start the class with the line class {found.__name__}(Bot):",
            )
    files = ", ".join(_python_files(folder)[:10])
    example = _EXAMPLE.format(game=next(iter(all_games())))
    return Problem(
        "no_bot", f"No class at the top level of {files} extends Bot. The smallest bot is:\n\n{example}"
    )


def _check_shape(bot: type[Bot], folder: str) -> None:
    def refuse(code: str, text: str) -> Problem:
        return Problem(code, f"{_place(bot, folder)}: {bot.__name__} {text}")

    # A subclass that misspells the method would quietly play as its base does.
    if "choose" not in vars(bot) and (typos := {"chose", "Choose", "choos", "chooze"} & vars(bot).keys()):
        raise refuse("no_choose", f"has no method choose of its own. Rename {min(typos)} to choose.")
    if bot.choose is Bot.choose:
        names = {name.lower(): name for name in dir(bot) if callable(getattr(bot, name)) and name != "choose"}
        close = difflib.get_close_matches("choose", names, n=1, cutoff=0.5)
        fix = (
            f"Rename {names[close[0]]} to choose."
            if close
            else "Add def choose(self, state): inside the class."
        )
        raise refuse("no_choose", f"has no method choose. {fix}")
    if not _can_call(inspect.getattr_static(bot, "choose"), 2):
        raise refuse("no_choose", "has the wrong parameters in choose. Write def choose(self, state):")
    if not _can_call(bot.__init__, 1):
        raise refuse(
            "crash",
            "has an __init__ that needs arguments, but the referee passes none. "
            "Give the parameters of __init__ default values.",
        )
    choices = " or ".join(f'game = "{name}"' for name in game_names()[:_SUGGESTED_GAMES])
    if not isinstance(getattr(bot, "game", None), str):
        raise refuse("no_game", f"needs this line inside the class, outside any method: {choices}")
    if not game_of(bot):
        raise refuse("no_game", f"has game = {bot.game[:40]!r}, which is not a game here. Write {choices}")


def _can_call(function: object, arguments: int) -> bool:
    if not inspect.isfunction(function):
        return True
    code = function.__code__
    required = code.co_argcount - len(function.__defaults__ or ())
    return required <= arguments and (
        arguments <= code.co_argcount or bool(code.co_flags & inspect.CO_VARARGS)
    )


def _place(found: type, folder: str) -> str:
    path = _path_of(found)
    name = own_name(path, folder) or "the upload"
    with suppress(OSError, SyntaxError):
        for node in ast.walk(compile_file(path, ast.PyCF_ONLY_AST)):
            if isinstance(node, ast.ClassDef) and node.name == found.__name__:
                return f"{name}:{node.lineno}"
    return name
