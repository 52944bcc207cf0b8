"""The prints of a large class would fill the memory, so they wait in a temporary file."""

import os
import pickle
import tempfile
import zlib
from collections.abc import Iterator, Sequence

from bots.similarity.prints import Print


class Shelf:
    """A list of prints, each of which is stored under a key. Entries with one key share their print."""

    def __init__(self, keys: Sequence[str]) -> None:
        self._keys, self._spans = keys, dict[str, tuple[int, int]]()
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 (`close` closes it)

    def put(self, key: str, entry: Print) -> None:
        start = self._file.seek(0, os.SEEK_END)
        self._spans[key] = start, self._file.write(zlib.compress(pickle.dumps(entry), 1))

    def get(self, key: str) -> Print:
        start, size = self._spans[key]
        self._file.seek(start)
        entry: Print = pickle.loads(zlib.decompress(self._file.read(size)))
        return entry

    def __getitem__(self, place: int) -> Print:
        return self.get(self._keys[place])

    def __iter__(self) -> Iterator[Print]:
        return map(self.get, self._keys)

    def __len__(self) -> int:
        return len(self._keys)

    def close(self) -> None:
        self._file.close()


Prints = Sequence[Print] | Shelf
