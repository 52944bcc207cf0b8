"""A bot's print holds the hashes of its runs of tokens, as in MOSS (Schleimer, Wilkerson and Aiken, 2003).

A name that the author chose counts only by where it last stood in the same run, as in Baker's parameterised
matching (1993). So `a = max(a, b)` equals `x = max(x, y)`, and differs from `x = max(y, z)`.
"""

import builtins
import math
import sys
import zlib
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from inspect import isclass
from itertools import count
from keyword import iskeyword
from random import Random
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from bots.api import Bot
from bots.similarity.statements import CLOSING, NUMBER, OPENING, ZERO, Statement, ends_in_a_string, is_string
from bots.similarity.tidying import Block, blocks_of
from engines.registry import all_games, engine_module

RUN = 12
# These limits apply to each bot. The strongest house bot has under a tenth of either.
MOST_CHARACTERS = 500_000
_MOST_TOKENS = 50_000
# A run with fewer kinds of token is a table or a list of constants, and looks the same in anyone's code.
_FEWEST_KINDS = 5
# Literal data is written with only these kinds of token, so a run needs a few tokens of other kinds.
_DATA = [NUMBER, '"', "True", "False", "None", *"()[]{},:;*+-"]
_FEWEST_OF_CODE = 3
# Brackets hold a table if they have this many tokens, no keyword, and at most one new name in ten tokens.
_SHORTEST_TABLE = 40
# An entry of this many characters has more tokens, unless its code is in strings or comments.
_LONG_ENTRY, _FEW_TOKENS = 600, 30
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)

Hashes = NDArray[np.uint64]
Mask = NDArray[np.bool_]
Bits = TypeVar("Bits", np.bool_, np.uint64)


class Part(NamedTuple):
    """A part is a function, or a run of statements outside any. It has its own stretch of `Print.walk`."""

    path: str
    # This holds each statement's first and last line.
    lines: list[tuple[int, int]]
    # This holds the index of each statement's first token, and then the end of the last statement.
    bounds: NDArray[np.int32]
    walk: slice


@dataclass(frozen=True, eq=False)
class Print:
    # The walk lists indices of tokens. It goes through each part in order, and then from each header to each
    # statement under it, so that a statement is recognised wherever in its block it has been moved to.
    walk: NDArray[np.int32]
    # Each step of the walk has the hash of the run that starts there, or 0 if no run does.
    hashes: Hashes
    # This marks the tokens that count: they are in code that is used, and in the first occurrence of a run.
    counts: Mask
    parts: list[Part]
    # The bot was too large to be read whole.
    is_cut: bool
    # These files could not be split into tokens.
    unread: Sequence[str] = ()

    def covered(self, found: NDArray[Bits], start: int = 0) -> NDArray[Bits]:
        """Each token gets the union of what was `found` for its runs. `found` begins at the step `start`."""
        steps = found.copy()
        reach = 1
        while reach < RUN:
            shift = min(reach, RUN - reach)
            steps[shift:] |= steps[:-shift].copy()
            reach += shift
        tokens = np.zeros((len(self.counts), *found.shape[1:]), found.dtype)
        hits = np.flatnonzero(steps if steps.ndim == 1 else steps.any(axis=1))
        np.bitwise_or.at(tokens, self.walk[start + hits], steps[hits])
        return tokens

    def found_in(self, runs: Hashes) -> Mask:
        """The result marks the tokens that count and are in one of these runs. The runs must be sorted."""
        return self.covered(self.steps_in(runs)) & self.counts

    def steps_in(self, runs: Hashes) -> Mask:
        return np.concatenate([[False], is_among(self.runs, runs)])[self.run_numbers]

    @cached_property
    def runs(self) -> Hashes:
        return distinct(self.hashes)

    @cached_property
    def run_numbers(self) -> NDArray[np.int32]:
        """Each step has its run's place in `runs`, from 1. Sorted keys are looked up many times faster."""
        return np.searchsorted(self.runs, self.hashes, side="right").astype(np.int32)


def distinct(hashes: Hashes) -> Hashes:
    """The result is sorted, and leaves out 0."""
    ordered = np.sort(hashes)
    is_new = ordered != 0
    is_new[1:] &= ordered[1:] != ordered[:-1]
    return np.compress(is_new, ordered)


def is_among(hashes: Hashes, runs: Hashes) -> Mask:
    if not len(runs):
        return np.zeros(len(hashes), np.bool_)
    found: Mask = runs.take(np.searchsorted(runs, hashes), mode="clip") == hashes
    return found


def print_of(sources: Mapping[str, str]) -> Print:
    """`sources` maps each file's path to its text."""
    sizes = {path: len(source) for path, source in sources.items()}
    return print_of_files(sizes, lambda path, size: sources[path][:size])


def print_of_files(sizes: Mapping[str, int], read: Callable[[str, int], str]) -> Print:
    """`read(path, size)` gives the start of a file. It is asked for no more than can be compared."""
    room, sources = MOST_CHARACTERS, {}
    for path in sorted(sizes, key=lambda path: (sizes[path], path)):
        size = min(sizes[path], room)
        sources[path] = read(path, size)
        room -= size
    # The blocks that are used come first, so that padding cannot crowd them out.
    blocks = sorted(blocks_of(sources), key=lambda block: not block.is_used)
    made = print_of_blocks(blocks, is_cut=sum(sizes.values()) > MOST_CHARACTERS)
    is_empty = sum(map(len, sources.values())) >= _LONG_ENTRY and len(made.counts) < _FEW_TOKENS
    unread = [
        path for path, text in sources.items() if is_empty or (not made.is_cut and ends_in_a_string(text))
    ]
    return replace(made, unread=unread)


def print_of_blocks(blocks: Iterable[Block], is_cut: bool = False) -> Print:
    walker = _Walker()
    for block in blocks:
        walker.add(block)
    return walker.finish(is_cut)


@cache
def _known_attributes() -> frozenset[str]:
    """These attributes belong to Python and the engines, so a copier cannot rename them."""
    owners: list[object] = [list, dict, set, str, int, Counter, deque, Random, math, Bot]
    for game in all_games():
        engine = sys.modules[engine_module(game)]
        owners += filter(isclass, vars(engine).values())
    return frozenset(name for owner in owners for name in dir(owner))


def _kinds(tokens: list[str]) -> Iterator[tuple[str, str]]:
    """This yields each token's kind, and its name if the author chose the name."""
    for before, token, after in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False):
        if token in ("-", "+") and after in (NUMBER, ZERO) and not _ends_a_value(before):
            continue  # A sign is a part of its number.
        if token == ZERO:
            yield NUMBER, ""
        elif not token.isidentifier():
            yield '"' if is_string(token) else token, ""
        elif before == ".":
            yield (token, "") if token in _known_attributes() else ("name", f".{token}")
        elif iskeyword(token) or (after == "(" and before != "def" and token in vars(builtins)):
            yield token, ""
        else:
            yield "name", token
    if tokens[-1] != ":":
        yield ";", ""


def _without_tables(tokens: list[str]) -> list[str]:
    """A table of data counts as one number, whatever names or calls it is written with."""
    kept: list[str] = []
    depth = start = 0
    for token in tokens:
        if token in CLOSING and depth == 1 and len(inside := kept[start:]) >= _SHORTEST_TABLE:
            names = set(filter(str.isidentifier, inside)).difference(_DATA)
            if 10 * len(names) <= len(inside) and not any(map(iskeyword, names)):
                kept[start:] = [NUMBER]
        kept.append(token)
        depth = max(0, depth + (token in OPENING) - (token in CLOSING))
        start = len(kept) if token in OPENING and depth == 1 else start
    return kept


def _ends_a_value(token: str) -> bool:
    return token in (*CLOSING, NUMBER, ZERO) or (token.isidentifier() and not iskeyword(token))


@lru_cache(maxsize=4096)
def _code(kind: str) -> int:
    return zlib.crc32(kind.encode(errors="replace"))


class _Walker:
    def __init__(self) -> None:
        self._kinds: list[int] = []
        # Each token has a number for its name, or 0 if the author did not name it.
        self._names: list[int] = []
        self._numbers = defaultdict(count(1).__next__, {"": 0})
        self._is_used: list[bool] = []
        # A -1 ends each stretch of the walk, and no run crosses it.
        self._walk: list[int] = []
        self._parts: list[Part] = []
        self._is_full = False

    def add(self, block: Block) -> None:
        first_token, first_step = len(self._kinds), len(self._walk)
        lines, bounds = [], [first_token]
        shortcuts: list[int] = []
        # Each header maps to the last tokens on the way down to its body.
        ways: dict[Statement | None, list[int]] = {}
        for statement in block.statements:
            if len(self._kinds) + len(statement.tokens) > _MOST_TOKENS:
                self._is_full = True
                continue
            places = self._read(statement)
            lines.append((statement.first_line, statement.last_line))
            bounds.append(places.stop)
            way = ways.get(statement.parent, [])
            if way:
                shortcuts += [*way, *places[: RUN - 1], -1]
            if statement.is_header:
                ways[statement] = [*way, *places][1 - RUN :]
        if lines:
            self._is_used += [block.is_used] * (len(self._kinds) - first_token)
            self._walk += [*range(first_token, len(self._kinds)), -1, *shortcuts]
            self._parts.append(
                Part(block.path, lines, np.array(bounds, np.int32), slice(first_step, len(self._walk)))
            )

    def _read(self, statement: Statement) -> range:
        start = len(self._kinds)
        kinds, names = zip(*_kinds(_without_tables(statement.tokens)), strict=True)
        self._kinds += map(_code, kinds)
        self._names += map(self._numbers.__getitem__, names)
        return range(start, len(self._kinds))

    def finish(self, is_cut: bool) -> Print:
        walk = np.array([*self._walk, *[-1] * RUN], np.int32)
        # The token at -1 is a spare one, which never counts.
        kinds, names = np.array([*self._kinds, 0], np.uint64), np.array([*self._names, 0])
        hashes = _hashes(kinds[walk], names[walk])
        counts = np.array([*self._is_used, False])
        made = Print(walk, hashes, counts, self._parts, is_cut or self._is_full)
        # A table that is written as code repeats a few runs, and so counts for no more than those.
        is_first = np.zeros(len(hashes), np.bool_)
        is_first[np.unique(hashes, return_index=True)[1]] = True
        counts &= made.covered(is_first & (hashes != 0))
        return made


def _hashes(kinds: Hashes, names: NDArray[np.int64]) -> Hashes:
    order = np.argsort(names, kind="stable")
    is_repeat = (np.diff(names[order]) == 0) & (names[order[1:]] != 0)
    # A gap says how many steps back the same name last stood.
    gaps = np.zeros(len(names), np.uint64)
    gaps[order[1:][is_repeat]] = np.diff(order)[is_repeat]
    runs, run_gaps = sliding_window_view(kinds, RUN), sliding_window_view(gaps, RUN)
    hashes = np.zeros(len(runs), np.uint64)
    for offset in range(RUN):
        gap = run_gaps[:, offset] * (run_gaps[:, offset] <= offset)
        hashes = (hashes + runs[:, offset] + (gap << np.uint64(32))) * _MULTIPLIER
        hashes ^= hashes >> np.uint64(29)
    ordered = np.sort(runs, axis=1)
    is_varied = np.count_nonzero(np.diff(ordered, axis=1), axis=1) + 1 >= _FEWEST_KINDS
    has_code = (
        sliding_window_view(~np.isin(kinds, list(map(_code, _DATA))), RUN).sum(axis=1) >= _FEWEST_OF_CODE
    )
    return np.pad(hashes * (is_varied & has_code & (ordered[:, 0] != 0)), (0, RUN - 1))
