"""Reads the manual's pages and the examples in them."""

import re
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt

CHECKOUT = Path(__file__).parents[2]
DOCS = CHECKOUT / "docs"
MANUAL = sorted(path.relative_to(DOCS).as_posix() for path in DOCS.rglob("*.md"))
WRITTEN = [page for page in MANUAL if not page.startswith("reference/")]
README, CHANGELOG = "../README.md", "../CHANGELOG.md"


@dataclass(frozen=True)
class Example:
    language: str
    text: str
    # The paragraph before an example may end by naming the file to save it in.
    file: str | None


def read(page):
    return (DOCS / page).read_text(encoding="utf-8")


def tokens_of(page):
    return MarkdownIt("js-default").parse(read(page))


def examples(page, *languages):
    found = []
    for before, token in pairwise(token for token in tokens_of(page) if token.content):
        if token.type == "fence" and (token.info in languages or not languages):
            named = re.search(r"`([\w/]+\.(?:py|csv))`:$", before.content)
            found.append(Example(token.info, token.content, named and named[1]))
    return found


def listings(page):
    return [example.text for example in examples(page, "python")]


def inline(page):
    """Each piece of running text, with the piece that follows it."""
    return [pair for token in tokens_of(page) for pair in pairwise([*(token.children or ()), None])]
