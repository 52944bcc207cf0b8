"""Makes long data a short word, since a replay holds the text of every view of every position."""

import zlib
from base64 import b64decode, b64encode

_MOST_BYTES = 200_000


def pack(data: bytes) -> str:
    return b64encode(zlib.compress(data)).decode()


def unpack(word: str) -> bytes:
    """Raises `ValueError` for a word that `pack` did not make, or that holds more than any view does."""
    reader = zlib.decompressobj()
    try:
        data = reader.decompress(b64decode(word, validate=True), _MOST_BYTES)
        if reader.eof:
            return data
    except (ValueError, zlib.error):
        pass
    raise ValueError("The packed part of the position is damaged. Copy the whole line again.")
