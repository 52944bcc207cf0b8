"""This module compares every entry with every other."""

from collections.abc import Generator, Hashable, Iterator, Sequence
from typing import NamedTuple, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from bots.similarity.given import FEWEST_TOKENS, Given
from bots.similarity.holders import Holders
from bots.similarity.prints import Hashes, Mask, Print
from bots.similarity.shelf import Prints

# From here up, a pair is worth a person's look.
FLAGGED_FROM = 0.6
# Renaming a long house bot can leave this much of it unrecognised, and alike in all who did so.
_CRUMBS = 0.03

T = TypeVar("T")


class Pair(NamedTuple):
    # These are indices into the list of entries.
    first: int
    second: int
    # Each entry has a share of its own code in the other. The greater share is taken, so nothing
    # that is added to a copy lowers it.
    similarity: float

    @property
    def is_flagged(self) -> bool:
        return self.similarity >= FLAGGED_FROM


class Ranking:
    """The similarity of every pair. Iterating gives the pairs, the most similar first."""

    def __init__(self, thousandths: NDArray[np.int16]) -> None:
        """The table is symmetric, and holds -1 for entries that are not paired."""
        self._table = thousandths
        self._counts = np.zeros(1001, np.intp)
        for place, row in enumerate(thousandths):
            self._counts += np.bincount(row[place:][row[place:] >= 0], minlength=1001)

    @property
    def compared(self) -> int:
        return int(np.sum(self._counts))

    @property
    def flagged(self) -> int:
        return int(np.sum(self._counts[round(1000 * FLAGGED_FROM) :]))

    def __iter__(self) -> Iterator[Pair]:
        for value in np.flatnonzero(self._counts)[::-1].tolist():
            for first in np.flatnonzero((self._table == value).any(axis=1)).tolist():
                later = first + np.flatnonzero(self._table[first, first:] == value)
                yield from (Pair(first, second, value / 1000) for second in later.tolist())

    def closest_to(self, entry: int) -> Pair:
        other = int(self._table[entry].argmax())
        return Pair(min(entry, other), max(entry, other), int(self._table[entry, other]) / 1000)


class Index:
    """The index knows which entries have which runs of tokens."""

    def __init__(self, entries: Prints, given: Given) -> None:
        self.entries, self.given = entries, given
        self._holders = Holders(lambda: (entry.runs for entry in entries), only_repeated=True)

    def own_tokens(self, entry: Print) -> Mask:
        return entry.counts & ~entry.found_in(self.given.everything)

    def ranking(self, authors: Sequence[Hashable] = ()) -> Ranking:
        return run_to_end(self.rank_in_steps(authors))

    def rank_in_steps(self, authors: Sequence[Hashable] = ()) -> Generator[None, None, Ranking]:
        """Entries with the same item in `authors` are not paired."""
        size = len(self.entries)
        table = np.zeros((size, size), np.int16)
        numbers = {author: number for number, author in enumerate(authors)}
        groups = np.array([numbers[author] for author in authors] or range(size))
        for place, entry in enumerate(self.entries):
            own = self.own_tokens(entry)
            whole = max(int(own.sum()), FEWEST_TOKENS, _CRUMBS * int(entry.counts.sum()))
            shares = np.rint(1000 * self._holders.tokens_in_each(entry, own) / whole)
            alike = np.where(groups == groups[place], -1, np.maximum(shares, table[place]))
            table[place] = table[:, place] = alike
            yield
        return Ranking(table)

    def entries_with_most_of(self, runs: Hashes) -> int:
        return int(np.count_nonzero(self._holders.runs_in_each(runs) > len(runs) / 2))


def run_to_end(steps: Generator[None, None, T]) -> T:
    while True:
        try:
            next(steps)
        except StopIteration as end:
            return cast(T, end.value)
