"""Breaks the reference's paragraphs and list items into lines of Markdown."""

import re
import textwrap

WIDTH = 120
# A line must not end inside code, or begin with what Markdown would take for the start of a block.
_UNBROKEN = re.compile(r"`[^`]*`| (?=\d+[.)](?: |$)|[-+>#=])")


def wrapped(text: str, bullet: str = "") -> str:
    lines = textwrap.fill(
        _UNBROKEN.sub(lambda found: found[0].replace(" ", "\0"), " ".join(text.split())),
        WIDTH,
        initial_indent=bullet,
        subsequent_indent=" " * len(bullet),
        break_long_words=False,
        break_on_hyphens=False,
    )
    return lines.replace("\0", " ")


def item(text: str) -> str:
    return wrapped(text, bullet="- ")
