"""Knows which bots hold each run of tokens, so that one pass compares an entry with all bots."""

from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import NDArray

from bots.similarity.prints import Hashes, Mask, Print, distinct

# An entry is compared with this many words of 64 bots at a time, which bounds the memory for a long entry.
_WORDS_AT_ONCE = 4


class Holders:
    """A common run has a bit for each bot. A rare run lists its bots, which takes less memory."""

    def __init__(self, bots: Callable[[], Iterable[Hashes]], only_repeated: bool = False) -> None:
        """`bots` yields each bot's distinct runs. `only_repeated` leaves out runs that only one bot has."""
        self._runs, holders, self._size = _count(bots(), only_repeated)
        width = (self._size + 63) // 64 * 8
        is_common = holders * np.dtype(np.int32).itemsize > width
        # The first row of bits stays empty, and stands for every run that is not common.
        self._bit_rows = np.cumsum(is_common, dtype=np.int32) * is_common
        self._bits = np.zeros((1 + int(is_common.sum()), width), np.uint8)
        self._starts = np.concatenate([[0], np.cumsum(holders * ~is_common)])
        self._listed = np.zeros(self._starts[-1], np.int32)
        ends = self._starts[:-1].copy()
        for place, runs in enumerate(bots()):
            rows = self._rows(runs)
            self._bits[self._bit_rows[rows[is_common[rows]]], place // 8] |= 128 >> place % 8
            rare = rows[~is_common[rows] & (rows > 0)]
            self._listed[ends[rare]] = place
            ends[rare] += 1

    def tokens_in_each(self, entry: Print, which: Mask) -> NDArray[np.int32]:
        """For each bot, this counts the entry's marked tokens that are in a run which the bot has too."""
        bits = self._bits_of(np.concatenate([np.zeros(1, np.uint64), entry.runs]))
        slices = (bits[:, at : at + _WORDS_AT_ONCE] for at in range(0, bits.shape[1], _WORDS_AT_ONCE))
        counts = [_counted(entry.covered(part[entry.run_numbers])[which]) for part in slices]
        return np.concatenate(counts)[: self._size]

    def runs_in_each(self, runs: Hashes) -> NDArray[np.int32]:
        return _counted(self._bits_of(runs))[: self._size]

    def _rows(self, runs: Hashes) -> NDArray[np.intp]:
        rows = np.searchsorted(self._runs, runs, side="right") - 1
        return np.where(self._runs[rows] == runs, rows, 0)

    def _bits_of(self, runs: Hashes) -> Hashes:
        """Returns a row for each run, with a bit for each bot."""
        rows = self._rows(runs)
        bits, starts = self._bits[self._bit_rows[rows]], self._starts[rows]
        sizes = self._starts[rows + 1] - starts
        places = self._listed[np.repeat(starts + sizes - np.cumsum(sizes), sizes) + np.arange(sizes.sum())]
        cells = np.repeat(np.arange(len(rows)), sizes), places // 8
        np.bitwise_or.at(bits, cells, (128 >> places % 8).astype(np.uint8))
        return bits.view(np.uint64)


def _count(bots: Iterable[Hashes], only_repeated: bool) -> tuple[Hashes, NDArray[np.intp], int]:
    """Returns the sorted runs, how many bots hold each, and the number of bots. The first run is 0."""
    packed, size = bytearray(), 0
    for runs in bots:
        packed += runs.tobytes()
        size += 1
    every = np.frombuffer(packed, np.uint64)
    every.sort()
    is_repeat = every[1:] == every[:-1]
    is_repeat[1:] &= ~is_repeat[:-1]
    wanted = np.concatenate(
        [np.zeros(1, np.uint64), every[1:][is_repeat] if only_repeated else distinct(every)]
    )
    return wanted, np.searchsorted(every, wanted, side="right") - np.searchsorted(every, wanted), size


def _counted(bits: Hashes) -> NDArray[np.int32]:
    counts: NDArray[np.int32] = np.unpackbits(bits.view(np.uint8), 1).sum(0, np.int32)
    return counts
