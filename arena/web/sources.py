"""This module lists a version's files, or the changes between two. It reads only what a page can hold."""

import difflib
import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from zipfile import ZipFile, ZipInfo

from django.utils.html import format_html
from django.utils.safestring import SafeString

from arena.web.colouring import Colourist
from bots.site.models import Version
from bots.site.stored_files import open_packed

_MOST_FILES = 100
_MOST_BYTES = 200_000
# difflib can take quadratic time.
_MOST_LINES = 3000


@dataclass(frozen=True, slots=True)
class Listing:
    path: str
    size: int
    # Each line has a kind and its HTML. A data file has no lines, nor has a file that is too long to show.
    lines: list[tuple[str, SafeString]] | None
    # In a diff, the change is "added", "deleted" or "changed".
    change: str = ""


@dataclass(frozen=True, slots=True)
class Listings:
    files: list[Listing]
    # This many further files are not listed.
    left_out: int


class _Reader:
    """Hands out one version's source lines until the page is full."""

    def __init__(self, version: Version) -> None:
        packed = open_packed(version.bundle_id)
        # Each jump within the stored zip is a query, so a small zip is read in one go.
        start = packed.read(_MOST_BYTES)
        self._bundle = ZipFile(io.BytesIO(start) if len(start) < _MOST_BYTES else packed)
        self.files: dict[str, ZipInfo] = {file.filename: file for file in self._bundle.infolist()}
        self._bytes_left, self._lines_left = _MOST_BYTES, _MOST_LINES

    def size(self, path: str) -> int:
        return self.files[path].file_size if path in self.files else 0

    def checksum(self, path: str) -> tuple[int, int] | None:
        return (self.files[path].CRC, self.size(path)) if path in self.files else None

    def content(self, path: str) -> bytes:
        return self._bundle.read(self.files[path]) if path in self.files else b""

    def lines(self, path: str) -> list[str] | None:
        if not path.endswith(".py") or self.size(path) > self._bytes_left:
            return None
        content = self.content(path)
        if (count := content.count(b"\n")) > self._lines_left:
            return None
        self._bytes_left -= len(content)
        self._lines_left -= count
        return content.decode(errors="replace").removesuffix("\n").split("\n") if content else []


def listings(version: Version) -> Listings:
    reader, colourist, found = _Reader(version), Colourist(), []
    for path in _sources_first(reader.files):
        lines = reader.lines(path)
        shown = None if lines is None else [("", line) for line in colourist.lines(lines)]
        found.append(Listing(path, reader.size(path), shown))
    return Listings(found, len(reader.files) - len(found))


def changes(old: Version, new: Version) -> Listings:
    before, after, colourist, found = _Reader(old), _Reader(new), Colourist(), []
    if len(before.files) == len(after.files) == 1:  # A single file is the same file, whatever its name.
        before.files = dict(zip(after.files, before.files.values(), strict=True))
    paths = [path for path in before.files | after.files if before.checksum(path) != after.checksum(path)]
    for path in _sources_first(paths):
        was, now = before.lines(path), after.lines(path)
        lines = None if was is None or now is None else list(_diff(was, now, colourist))
        if path in after.files:
            change = "changed" if path in before.files else "added"
            found.append(Listing(path, after.size(path), lines, change))
        else:
            found.append(Listing(path, before.size(path), lines, "deleted"))
    return Listings(found, len(paths) - len(found))


def _diff(was: list[str], now: list[str], colourist: Colourist) -> Iterator[tuple[str, SafeString]]:
    """Yields a unified diff. Both files are coloured whole, since a hunk may begin inside a string."""
    new, old = colourist.lines(now), colourist.lines(was)
    for hunk in difflib.SequenceMatcher(None, was, now).get_grouped_opcodes():
        (_, old_start, _, new_start, _), (_, _, old_end, _, new_end) = hunk[0], hunk[-1]
        yield "hunk", format_html("@@ -{} +{} @@", _span(old_start, old_end), _span(new_start, new_end))
        for change, old_start, old_end, new_start, new_end in hunk:
            if change == "equal":
                yield from (("", format_html(" {}", line)) for line in new[new_start:new_end])
            else:
                yield from (("removed", format_html("-{}", line)) for line in old[old_start:old_end])
                yield from (("added", format_html("+{}", line)) for line in new[new_start:new_end])


def _span(start: int, end: int) -> str:
    return f"{min(start + 1, end)},{end - start}"


def only_source(version: Version, most_bytes: int) -> str | None:
    """Returns None unless the version has exactly one Python file, of at most that size."""
    reader = _Reader(version)
    paths = [path for path in reader.files if path.endswith(".py")]
    return (
        reader.content(paths[0]).decode() if len(paths) == 1 and reader.size(paths[0]) <= most_bytes else None
    )


def _sources_first(paths: Iterable[str]) -> list[str]:
    return sorted(paths, key=lambda path: (not path.endswith(".py"), path))[:_MOST_FILES]
