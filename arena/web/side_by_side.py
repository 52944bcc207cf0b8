"""This module finds the lines of two entries' shared passages. It reads only what a page can hold."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from arena.web.colouring import Colourist
from bots.similarity.passages import Excerpt, Lines
from bots.similarity.prints import MOST_CHARACTERS
from bots.site.models import Version
from bots.site.stored_files import open_bundle
from tournaments.site.models import SimilarPair

_MOST_LINES = 150
_LONGEST_LINE = 300
_LINES_AROUND = 5


class Line(NamedTuple):
    # The number is None where lines are left out.
    number: int | None
    html: str
    # The kind is "shared", "given" or empty.
    kind: str = ""


class Pane(NamedTuple):
    version: Version
    excerpt: Excerpt
    lines: list[Line]


class Row(NamedTuple):
    sides: tuple[Pane, Pane]
    also_in: int


def passages(pair: SimilarPair) -> list[Row]:
    colourist = Colourist()

    @cache
    def source(digest: str, path: str) -> list[str]:
        with open_bundle(digest) as bundle, bundle.open(path) as file:
            return file.read(MOST_CHARACTERS).decode(errors="replace").split("\n")

    def side(version: Version, excerpt: Excerpt) -> Pane:
        return Pane(
            version, excerpt, list(_lines(source(version.bundle_id, excerpt.path), excerpt, colourist))
        )

    return [
        Row((side(pair.first, passage.first), side(pair.second, passage.second)), passage.also_in)
        for passage in pair.passages
    ]


def _numbers(ranges: Lines, margin: int = 0) -> set[int]:
    return {number for first, last in ranges for number in range(first - margin, last + margin + 1)}


def _lines(source: list[str], excerpt: Excerpt, colourist: Colourist) -> Iterator[Line]:
    """A long function is cut down to the surroundings of what is shared."""
    kinds = dict.fromkeys(_numbers(excerpt.given), "given") | dict.fromkeys(
        _numbers(excerpt.shared), "shared"
    )
    shown = list(range(excerpt.first_line, min(excerpt.last_line, len(source)) + 1))
    if len(shown) > _MOST_LINES:
        shown = sorted(_numbers(excerpt.shared, _LINES_AROUND).intersection(shown))[:_MOST_LINES]
    texts = [source[number - 1] for number in shown]
    cut = [text[:_LONGEST_LINE] + "…" * (len(text) > _LONGEST_LINE) for text in texts]
    expected = excerpt.first_line
    for number, html in zip(shown, colourist.lines(cut), strict=True):
        if number != expected:
            yield Line(None, "…")
        yield Line(number, html, kinds.get(number, ""))
        expected = number + 1
    if expected <= excerpt.last_line:
        yield Line(None, "…")
