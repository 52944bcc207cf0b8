"""This module finds which house bot's code an upload holds.

A share here is of the house bot's code and not of the upload's, so nothing that is added can lower it. The
upload is read in batches and to its end, so that padding can neither crowd code out nor fill the memory.

The candidates are the listed house bots that are rated above the anchor. A calibration bot holds the code of
the listed bot that it comes from, so a copy of it gets that bot's label. The label names the strongest
candidate of which the upload has over half. House bots share helpers, so the upload must also have over a
quarter of the code that no weaker candidate has.

Every `.py` file is read, whether or not the bot uses it. The label misses a house bot that was rewritten, or
that is run from a string or a data file. A bot cannot import a house bot, since the sandbox lacks their
files.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from bots.house import PREFIX, house_bundle
from bots.similarity.given import FEWEST_TOKENS, lesson_runs
from bots.similarity.prints import Hashes, Mask, Print, distinct, is_among, print_of, print_of_blocks
from bots.similarity.statements import Statement, statements_of, tokens_of
from bots.similarity.tidying import Block, modules_among, modules_named, plain_tokens

# This many tokens of an upload are read. Parsing so many takes Python about a bot's whole loading time,
# as `python -m benchmarks.built_on` shows.
MOST_TOKENS = 3_000_000
_BATCH_TOKENS = 15_000
# A longer statement is a table of data.
_LONGEST_STATEMENT = 2_000
# A run reaches no further up than through this many headers.
_HEADERS_IN_A_RUN = 4

# The path of each `.py` file maps to a function that reads the file.
Files = Mapping[str, Callable[[], bytes]]


class Origin(NamedTuple):
    # The name is written as in `house:master`. It is empty if the upload is built on no house bot.
    house_bot: str
    is_read_whole: bool


class Share(NamedTuple):
    """A share says how much of a house bot's code an upload holds. Starters and tutorials do not count."""

    of_all: float
    # House bots share helpers. This share is of the code that no weaker bot has, so it tells them apart.
    of_its_own: float

    @property
    def is_most(self) -> bool:
        return self.of_all > 1 / 2 and self.of_its_own > 1 / 4


class _Original(NamedTuple):
    name: str
    code: Print
    # This marks the tokens that are in no starter or tutorial.
    untaught: Mask
    # This marks the tokens that are in no weaker house bot either.
    own: Mask

    def share_in(self, runs: Hashes) -> Share:
        """Only whole statements count, since any large program has pieces of many."""
        is_missing = self.code.counts & ~self.code.found_in(runs)
        for start, end in chain.from_iterable(pairwise(part.bounds) for part in self.code.parts):
            is_missing[start:end] = is_missing[start:end].any()

        def share_of(tokens: Mask) -> float:
            return int((tokens & ~is_missing).sum()) / max(FEWEST_TOKENS, int(tokens.sum()))

        return Share(share_of(self.untaught), share_of(self.own))


def origin_among(game: str, names: Sequence[str], files: Files) -> Origin:
    """`names` lists house bots, weakest first. The origin is the strongest that the files hold most of."""
    shares, is_read_whole = shares_held(game, names, files)
    held = [name for name, share in shares.items() if share.is_most]
    return Origin(PREFIX + held[-1] if held else "", is_read_whole)


def shares_held(game: str, names: Sequence[str], files: Files) -> tuple[dict[str, Share], bool]:
    """This returns the share that the files hold of each house bot, and whether they were read whole."""
    if not names:
        return {}, True
    originals = _originals(game, tuple(names))
    wanted = distinct(np.concatenate([original.code.runs for original in originals]))
    is_held = np.zeros(len(wanted), np.bool_)
    allowance = iter(range(MOST_TOKENS))
    for runs in _runs(files, allowance):
        is_held |= is_among(wanted, runs)
    shares = {original.name: original.share_in(wanted[is_held]) for original in originals}
    return shares, next(allowance, None) is not None


@cache
def _originals(game: str, names: tuple[str, ...]) -> list[_Original]:
    originals: list[_Original] = []
    for name in names:
        code = print_of(house_bundle(game, name).sources())
        untaught = code.counts & ~code.found_in(lesson_runs(game))
        own = untaught.copy()
        for weaker in originals:
            own &= ~code.found_in(weaker.code.runs)
        originals.append(_Original(name, code, untaught, own))
    return originals


def _runs(files: Files, allowance: Iterator[int]) -> Iterator[Hashes]:
    """Each token uses up one of `allowance`. Code that never runs is read too, since a bot can fake that."""
    own_modules = modules_among(files)
    for _, read in sorted(files.items()):
        tokens = zip(allowance, tokens_of(read().decode(errors="replace")), strict=False)
        modules: set[str] = set()
        for batch in _batches(statements_of(token for _, token in tokens)):
            modules.update(*(modules_named(statement.tokens, own_modules) for statement in batch))
            # A false `import state` spoils a reading that drops module prefixes, so the first keeps them.
            yield _plain_runs(batch, set())
            if any(not modules.isdisjoint(statement.tokens) for statement in batch):
                yield _plain_runs(batch, modules)


def _plain_runs(batch: list[Statement], modules: set[str]) -> Hashes:
    for statement in batch:
        is_code = 0 < len(statement.tokens) <= _LONGEST_STATEMENT
        statement.tokens = plain_tokens(statement.tokens, modules) if is_code else []
    return print_of_blocks([Block("", [statement for statement in batch if statement.tokens])]).runs


def _batches(statements: Iterable[Statement]) -> Iterator[list[Statement]]:
    """Each batch begins with the headers that its first statement stands under."""
    batch: list[Statement] = []
    size = 0
    for statement in statements:
        if size > _BATCH_TOKENS:
            yield batch
            batch, size, header = [], 0, statement.parent
            while header and header.tokens and len(batch) < _HEADERS_IN_A_RUN:
                batch.insert(0, header)
                header = header.parent
        batch.append(statement)
        size += len(statement.tokens)
    yield batch
