"""Each run of tokens has a bit for each bot that holds it, so one pass compares an entry with all bots."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from bots.similarity.prints import Hashes, Mask, Print, distinct


class Holders:
    def __init__(self, bots: Sequence[Hashes], only_repeated: bool = False) -> None:
        """Each bot is given as its distinct runs. `only_repeated` leaves out runs that only one bot has."""
        every = np.sort(np.concatenate([np.zeros(0, np.uint64), *bots]))
        wanted = every[1:][every[1:] == every[:-1]] if only_repeated else every
        # The first row, which stays empty, is for all other runs.
        self._runs = np.concatenate([np.zeros(1, np.uint64), distinct(wanted)])
        self._size = len(bots)
        bits = np.zeros((len(self._runs), (len(bots) + 63) // 64 * 8), np.uint8)
        for place, runs in enumerate(bots):
            bits[self._rows(runs), place // 8] |= 128 >> place % 8
        bits[0] = 0
        self._bits = bits.view(np.uint64)

    def tokens_in_each(self, entry: Print, which: Mask) -> NDArray[np.int32]:
        """For each bot, this counts the entry's marked tokens that are in a run which the bot has too."""
        rows = np.concatenate([[0], self._rows(entry.runs)])
        return self._counted(entry.covered(self._bits[rows[entry.run_numbers]])[which])

    def runs_in_each(self, runs: Hashes) -> NDArray[np.int32]:
        return self._counted(self._bits[self._rows(runs)])

    def _rows(self, runs: Hashes) -> NDArray[np.intp]:
        rows = np.searchsorted(self._runs, runs, side="right") - 1
        return np.where(self._runs[rows] == runs, rows, 0)

    def _counted(self, bits: Hashes) -> NDArray[np.int32]:
        counts: NDArray[np.int32] = np.unpackbits(bits.view(np.uint8), 1, self._size).sum(0, np.int32)
        return counts
