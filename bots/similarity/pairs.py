"""This module compares every entry with every other."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from bots.similarity.given import FEWEST_TOKENS, Given
from bots.similarity.holders import Holders
from bots.similarity.prints import Hashes, Print

# From here up, a pair is worth a person's look.
FLAGGED_FROM = 0.6
# Renaming a long house bot can leave this much of it unrecognised, and alike in all who did so.
_CRUMBS = 0.03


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


class Index:
    """The index knows which entries have which runs of tokens."""

    def __init__(self, entries: Sequence[Print], given: Given) -> None:
        self.entries, self.given = entries, given
        # Each entry has a mask, which marks the tokens that are the author's own.
        self.own = [entry.counts & ~entry.found_in(given.everything) for entry in entries]
        self._holders = Holders([entry.runs for entry in entries], only_repeated=True)

    def ranked_pairs(self, authors: Sequence[Hashable] = ()) -> list[Pair]:
        """The most similar pair comes first. Entries with the same item in `authors` are not paired."""
        size = len(self.entries)
        shares = np.zeros((size, size))
        for place, (entry, own) in enumerate(zip(self.entries, self.own, strict=True)):
            whole = max(int(own.sum()), FEWEST_TOKENS, _CRUMBS * int(entry.counts.sum()))
            shares[place] = self._holders.tokens_in_each(entry, own) / whole
        alike = np.maximum(shares, shares.T).round(3).tolist()
        pairs = (
            Pair(first, second, alike[first][second])
            for first in range(size)
            for second in range(first + 1, size)
            if not authors or authors[first] != authors[second]
        )
        return sorted(pairs, key=lambda pair: -pair.similarity)

    def entries_with_most_of(self, runs: Hashes) -> int:
        return int(np.count_nonzero(self._holders.runs_in_each(runs) > len(runs) / 2))
