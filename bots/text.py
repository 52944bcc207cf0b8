"""The one place where a file's bytes become text."""

from typing import NamedTuple

# Left to choose among all that it knows, chardet takes a few Western accents for Baltic, Greek or Thai.
_USUAL = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
# More ASCII would not change the answer, and chardet's search of it for UTF-7 can take 0.5 s a megabyte.
_ENOUGH_ASCII = 1024


class Decoded(NamedTuple):
    text: str
    encoding: str
    is_guess: bool  # Whether it is a legacy encoding that the file did not declare.


def decode(data: bytes, declared: str = "", errors: str = "strict") -> Decoded:
    """Read Unicode, Windows-1252, or what a source has `declared`. `errors` is as for `bytes.decode`."""
    # Imported here, since it would slow the start of every command.
    import chardet.registry

    # An old tool's padding would make the file look binary.
    unpadded = data.rstrip(b"\0\x1a")
    found = chardet.detect(
        data,
        max_bytes=len(unpadded[:_ENOUGH_ASCII] if data.isascii() else unpadded) or 1,
        include_encodings=[*_USUAL, chardet.registry.lookup_encoding(declared) or "utf-8"],
        # No editor saves in it, and it spells code as what looks like a comment.
        exclude_encodings=["utf-7"],
    )
    encoding = found["encoding"] or "utf-8"
    is_sure = data.isascii() or encoding.lower().startswith("utf") or found["mime_type"] == "text/x-python"
    return Decoded(data.decode(encoding, errors), encoding, is_guess=not is_sure)
