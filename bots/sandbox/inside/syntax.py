"""Says what to do about a syntax error."""

import re
import sys
import unicodedata

from bots.runtime import own_runtime

# What a later Python accepts: its version, the pattern of such a line, and the older way to write it.
_NEWER_SYNTAX = [
    (
        (3, 12),
        r"""\b[rR]?[fF][rR]?(["'])(?:(?!\1).)*\{(?:(?!\1)[^}])*(\1[^{}]*\1|(?!\1)["'][^{}]*\\)[^{}]*\}.*\1""",
        "Inside an f-string's braces, use the other kind of quote, and no backslash.",
    ),
    (
        (3, 12),
        r"^((async +)?def +\w+ *\[.*\] *\(|class +\w+ *\[.*\] *[(:])",
        "Leave out the square brackets after the name.",
    ),
    ((3, 12), r"^type +\w+(\[.*\])? *=", "Leave out the word type."),
    ((3, 14), r"^except\*? +[\w.]+( *, *[\w.]*[A-Z]\w*)+ *:", "Put round brackets around the exceptions."),
]


def advise_on_syntax(message: str, line: str) -> str:
    if found := re.match(r"invalid (?:non-printable )?character .*U\+([0-9A-F]+)", message):
        return _advise_on_character(chr(int(found[1], 16)))
    # A missing colon is a mistake in every version of Python.
    if message != "expected ':'":
        for (major, minor), pattern, older_way in _NEWER_SYNTAX:
            if sys.version_info < (major, minor) and re.search(pattern, line):
                ours = own_runtime().python
                return f"That line needs Python {major}.{minor}, but bots run on Python {ours}. {older_way}"
    return "The mistake is in that line, or in the one before it."


def _advise_on_character(character: str) -> str:
    name, category = unicodedata.name(character, "control character").lower(), unicodedata.category(character)
    if category == "Zs":
        fix = "Replace each one with an ordinary space."
    elif category in ("Pi", "Pf"):
        fix = "Replace each one with a straight quote."
    elif category.startswith(("C", "Z")):
        fix = "The character is invisible, so type the line again."
    else:
        fix = "Replace each one with the plain character from your keyboard."
    return f"That character ({name}) often comes with code that is pasted from a web page or a PDF. {fix}"
