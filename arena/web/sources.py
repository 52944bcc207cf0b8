"""A version's files, and what changed between two versions, cut to what a page can hold."""

import difflib
from dataclasses import dataclass
from itertools import islice

from bots.bundle import Bundle

_MOST_FILES = 100
_MOST_BYTES = 200_000
# difflib can take quadratic time.
_MOST_LINES = 3000
_KINDS = {"+": "added", "-": "removed", "@": "hunk"}


@dataclass(frozen=True, slots=True)
class Listing:
    path: str
    size: int
    # Each with its kind. None for a data file, and for one that is too long to show.
    lines: list[tuple[str, str]] | None


class _Reader:
    """Hands out source lines until the page is full."""

    def __init__(self) -> None:
        self._bytes_left, self._lines_left = _MOST_BYTES, _MOST_LINES

    def lines(self, path: str, content: bytes) -> list[str] | None:
        count = content.count(b"\n")
        if not path.endswith(".py") or len(content) > self._bytes_left or count > self._lines_left:
            return None
        self._bytes_left -= len(content)
        self._lines_left -= count
        return content.decode(errors="replace").removesuffix("\n").split("\n") if content else []


def listings(bundle: Bundle) -> list[Listing]:
    reader, found = _Reader(), []
    for path in _sources_first(set(bundle.files)):
        lines = reader.lines(path, bundle.files[path])
        found.append(
            Listing(path, len(bundle.files[path]), None if lines is None else [("", t) for t in lines])
        )
    return found


def changes(old: Bundle, new: Bundle) -> list[Listing]:
    before, after = dict(old.files), dict(new.files)
    if len(before) == len(after) == 1:  # The same file, even if it was sent under another name.
        before = dict(zip(after, before.values(), strict=True))
    old_reader, new_reader, found = _Reader(), _Reader(), []
    for path in _sources_first({path for path in before | after if before.get(path) != after.get(path)}):
        was, now = old_reader.lines(path, before.get(path, b"")), new_reader.lines(path, after.get(path, b""))
        lines = None
        if was is not None and now is not None:
            body = islice(difflib.unified_diff(was, now, lineterm=""), 2, None)
            lines = [(_KINDS.get(line[0], ""), line) for line in body]
        found.append(Listing(path, len(after.get(path, b"")), lines))
    return found


def _sources_first(paths: set[str]) -> list[str]:
    return sorted(paths, key=lambda path: (not path.endswith(".py"), path))[:_MOST_FILES]
