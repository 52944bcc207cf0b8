"""This module strips from a bot's statements whatever can be added or changed without changing its play."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain
from keyword import iskeyword
from pathlib import PurePosixPath

from bots.similarity.statements import CLOSING, OPENING, ZERO, Statement, is_string, statements_of, tokens_of

_IDLE = {"import", "from", "pass", "print", "assert", "global", "nonlocal", "."}
_LEAVING = {"return", "raise", "break", "continue"}
_NEVER_TRUE = (
    ["False"],
    ["None"],
    [ZERO],
    # A bot is imported, and never run as a script.
    ["__name__", "==", '"__main__"'],
    ['"__main__"', "==", "__name__"],
)
_ASSIGNING = {"=", "+=", "-=", "*=", "/=", "//=", "%=", "|=", "&=", "^="}
# Each round removes the variables that only the assignments removed in the round before had read.
_ROUNDS = 4


@dataclass(slots=True, eq=False)
class Block:
    """A block is a function with all that is inside it, or a run of statements outside any function."""

    path: str
    statements: list[Statement] = field(default_factory=list)
    # A function that nothing calls is not used.
    is_used: bool = True


def blocks_of(sources: Mapping[str, str]) -> list[Block]:
    modules = modules_among(sources)
    files = {path: list(statements_of(tokens_of(source))) for path, source in sources.items()}
    originals = defaultdict[str, list[str]](list)
    for statement in chain.from_iterable(files.values()):
        for name, alias in _imported(statement.tokens):
            originals[alias].append(name)
    files = {path: _bare(statements, modules) for path, statements in files.items()}
    every = [statement for statements in files.values() for statement in statements]
    targets = {statement: _target(statement) for statement in every}
    reads = {statement: _mentions(statement) - {targets[statement]} for statement in every}
    for _ in range(_ROUNDS):
        before = sum(map(len, files.values()))
        mentioned = set[str]().union(*(reads[each] for each in chain.from_iterable(files.values())))
        read = set(_with_originals(mentioned, dict(originals)))
        files = {path: _effective(statements, targets, read) for path, statements in files.items()}
        if before == sum(map(len, files.values())):
            break
    blocks = [block for path, statements in files.items() for block in _grouped(path, statements)]
    _mark_unused(blocks, reads, originals)
    return blocks


def modules_among(paths: Iterable[str]) -> set[str]:
    return {part for path in paths for part in PurePosixPath(path).with_suffix("").parts}


def plain_tokens(tokens: list[str], modules: set[str]) -> list[str]:
    """This drops a statement's annotations and module names. Nothing is left of an idle statement."""
    if tokens[0] in _IDLE or all(map(is_string, tokens)):
        return []
    tokens = _unannotated(tokens)
    if "," in tokens or not modules.isdisjoint(tokens):
        tokens = list(_unadorned(tokens, modules))
    return list(_ungrouped(tokens)) if "(" in tokens else tokens


def _bare(statements: list[Statement], own_modules: Collection[str]) -> list[Statement]:
    """This makes each statement's tokens plain, and drops the statements that cannot be reached."""
    modules = set(chain.from_iterable(modules_named(each.tokens, own_modules) for each in statements))
    kept: list[Statement] = []
    closed: set[Statement] = set()
    for statement in statements:
        first = statement.tokens[0]
        if statement.parent in closed or _is_never_run(statement):
            closed.add(statement)
        elif tokens := plain_tokens(statement.tokens, modules):
            statement.tokens = tokens
            kept.append(statement)
            if first in _LEAVING and statement.parent:
                closed.add(statement.parent)
    return kept


def _is_never_run(statement: Statement) -> bool:
    if statement.tokens[0] not in ("if", "elif", "while") or not statement.is_header:
        return False
    return [token.replace("'", '"') for token in _ungrouped(statement.tokens[1:-1])] in _NEVER_TRUE


def modules_named(tokens: list[str], own_modules: Collection[str]) -> Iterator[str]:
    if tokens[0] == "import":
        yield from filter(str.isidentifier, tokens[1:])
    yield from (alias for name, alias in _imported(tokens) if name in own_modules)


def _imported(tokens: list[str]) -> Iterator[tuple[str, str]]:
    """This yields each name that a `from` statement imports, with the name that it is imported as."""
    if tokens[0] == "from" and "import" in tokens:
        for clause in " ".join(tokens[tokens.index("import") + 1 :]).split(","):
            if words := [word for word in clause.split() if word.isidentifier()]:
                yield words[0], words[-1]


def _with_originals(names: Iterable[str], originals: dict[str, list[str]]) -> Iterator[str]:
    """This yields the names and those imported under them. It uses `originals` up, to follow each once."""
    waiting = list(names)
    while waiting:
        name = waiting.pop()
        waiting += originals.pop(name, [])
        yield name


def _unannotated(tokens: list[str]) -> list[str]:
    if tokens[0] == "def":
        return list(_plain_header(tokens))
    colon = 3 if tokens[1:2] == ["."] else 1
    if tokens[colon : colon + 1] == [":"] and len(tokens) > colon + 1 and not iskeyword(tokens[0]):
        return tokens[:colon] + tokens[tokens.index("=") :] if "=" in tokens else []
    return tokens


def _plain_header(tokens: list[str]) -> Iterator[str]:
    depth, is_annotation = 0, False
    for token in tokens:
        if token == "->":
            yield ":"
            return
        if depth == 1 and token in (":", ",", "=", ")"):
            is_annotation = token == ":"
        depth += (token in OPENING) - (token in CLOSING)
        if not is_annotation:
            yield token


def _unadorned(tokens: list[str], modules: Collection[str]) -> Iterator[str]:
    """`helpers.worth(a, b,)` is `worth(a, b)`."""
    is_after_module = False
    for before, token, after in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False):
        if is_after_module and token == ".":
            continue
        is_after_module = after == "." and token in modules and (before != "." or is_after_module)
        if not is_after_module and not (token == "," and after in CLOSING):
            yield token


def _ungrouped(tokens: Iterable[str]) -> Iterator[str]:
    """Only the parentheses of calls are kept, since formatters add and remove the others."""
    are_kept: list[bool] = []
    before = ""
    for token in tokens:
        if token == "(":
            are_kept.append(before in CLOSING or (before.isidentifier() and not iskeyword(before)))
        if token not in ("(", ")") or not are_kept or (are_kept[-1] if token == "(" else are_kept.pop()):
            yield token
        before = token


def _target(statement: Statement) -> str:
    """The result is the one variable or attribute that the statement assigns to, or is empty."""
    tokens = statement.tokens
    sign = 3 if tokens[1:2] == ["."] else 1
    return tokens[sign - 1] if len(tokens) > sign and tokens[sign] in _ASSIGNING else ""


def _mentions(statement: Statement) -> set[str]:
    """Words in strings count, for the sake of f-strings and `getattr`."""
    words = set(statement.tokens)
    return words.union(re.findall(r"\w+", " ".join(filter(is_string, words))))


def _effective(
    statements: list[Statement], targets: Mapping[Statement, str], read: Collection[str]
) -> list[Statement]:
    """This drops assignments that nothing reads, and headers with nothing left under them."""
    kept: list[Statement] = []
    parents: set[Statement | None] = set()
    for statement in reversed(statements):
        target = targets[statement]
        if statement in parents if statement.is_header else (not target or target in read):
            kept.append(statement)
            parents.add(statement.parent)
    return kept[::-1]


def _grouped(path: str, statements: list[Statement]) -> Iterator[Block]:
    block, function = Block(path), None
    for statement in statements:
        if not (function and statement.indent > function.indent):
            if block.statements and (function or statement.tokens[0] in ("def", "class")):
                yield block
                block = Block(path)
            function = statement if statement.tokens[0] == "def" else None
        block.statements.append(statement)
    if block.statements:
        yield block


def _mark_unused(
    blocks: list[Block], reads: Mapping[Statement, set[str]], originals: dict[str, list[str]]
) -> None:
    """A function is used if names lead to it from `choose` or from the code outside functions."""
    waiting: defaultdict[str, list[Block]] = defaultdict(list)
    for block in blocks:
        if name := _called_by(block.statements[0]):
            waiting[name].append(block)
            block.is_used = False
    # With no way in, as in a file that failed its check, all of it counts.
    ways_in = ["choose"] if "choose" in waiting else list(waiting)
    reached = [block for block in blocks if block.is_used]
    reached += chain.from_iterable(map(waiting.pop, ways_in))
    while reached:
        block = reached.pop()
        block.is_used = True
        for statement in block.statements:
            defined = statement.tokens[1:2] if statement.tokens[0] in ("def", "class") else []
            for name in _with_originals(reads[statement].difference(defined), originals):
                reached += waiting.pop(name, [])


def _called_by(header: Statement) -> str:
    """The result is the name whose use runs this function. It is empty for code that runs anyway."""
    if header.tokens[0] != "def" or len(header.tokens) < 2:
        return ""
    if not header.tokens[1].startswith("__") or not header.tokens[1].endswith("__"):
        return header.tokens[1]
    owner = header.parent.tokens if header.parent else []
    # No one names a bot's own class, which has a base.
    return owner[1] if len(owner) == 3 else ""
