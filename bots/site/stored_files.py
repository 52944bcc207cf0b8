"""Reads parts of a stored bundle, which may be far too large to hold in memory for each visitor."""

import io
import zipfile
from collections.abc import Collection, Iterator
from typing import Any

from django.db import connection
from django.db.models import BinaryField
from django.db.models.functions import Length, Substr

from bots.limits import MIB
from bots.site.models import StoredBundle

_BUNDLES_AT_ONCE = 250
_SMALL_BYTES = MIB // 8


class _Packed(io.RawIOBase):
    """One stored bundle as a file. Each read is a query of its own, so no lock is held between reads."""

    def __init__(self, digest: str) -> None:
        self._digest, self._position = digest, 0
        self._row = StoredBundle.objects.filter(pk=digest)
        self._size: int = self._row.values_list(Length("packed"), flat=True).get()

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = offset + (0, self._position, self._size)[whence]
        if position < 0:
            raise OSError("That is before the start of the file.")
        self._position = position
        return position

    def readinto(self, buffer: Any) -> int:
        data = (
            self._part(min(len(buffer), self._size - self._position)) if self._position < self._size else b""
        )
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def _part(self, size: int) -> bytes:
        if connection.vendor != "sqlite":
            part = Substr("packed", self._position + 1, size, output_field=BinaryField())
            return bytes(self._row.values_list(part, flat=True).get())
        # SQLite's own substr would load the whole value first.
        table = StoredBundle._meta.db_table
        with connection.cursor() as cursor:
            (row,) = cursor.execute(f"SELECT rowid FROM {table} WHERE digest = %s", [self._digest]).fetchone()
        with connection.connection.blobopen(table, "packed", row, readonly=True) as blob:
            return bytes(blob[self._position : self._position + size])


def open_packed(digest: str) -> io.BufferedReader:
    return io.BufferedReader(_Packed(digest), MIB)


def open_bundle(digest: str) -> zipfile.ZipFile:
    return zipfile.ZipFile(open_packed(digest))


def open_bundles(digests: Collection[str]) -> Iterator[tuple[str, zipfile.ZipFile]]:
    """Yields each bundle with its digest. Small bundles are fetched many at a time."""
    ordered = sorted(digests)
    for start in range(0, len(ordered), _BUNDLES_AT_ONCE):
        batch = ordered[start : start + _BUNDLES_AT_ONCE]
        small = StoredBundle.objects.alias(size=Length("packed")).filter(pk__in=batch, size__lte=_SMALL_BYTES)
        packed = dict(small.values_list("pk", "packed"))
        for digest in batch:
            file = io.BytesIO(packed[digest]) if digest in packed else open_packed(digest)
            with zipfile.ZipFile(file) as bundle:
                yield digest, bundle
