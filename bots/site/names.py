"""These functions check text that people choose and everyone sees."""

import unicodedata

from bots.errors import UserError

# These marks reorder the text around them. Control characters and lone surrogates are refused too.
_BIDI_MARKS = "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"


def clean_line(text: str, what: str, longest: int, may_be_empty: bool = False) -> str:
    """The last word of `what`, as in "team's name", is the field that a refusal names."""
    line, field = " ".join(unicodedata.normalize("NFC", text).split()), what.split()[-1]
    if not line and not may_be_empty:
        raise UserError(f"The {what} is empty. Fill it in.", field)
    if len(line) > longest:
        raise UserError(f"The {what} has {len(line)} characters. Shorten it to {longest}.", field)
    if any(unicodedata.category(char) in ("Cc", "Cs") or char in _BIDI_MARKS for char in line):
        raise UserError(
            f"The {what} holds an invisible control character. Type it again as plain text.", field
        )
    return line


def looks_like(text: str) -> str:
    """Returns the text without letter case, other widths and the characters that do not show."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return "".join(char for char in folded if unicodedata.category(char) != "Cf").strip()


def clean_text(text: str, what: str, longest: int) -> str:
    """The text may have several lines, or be empty."""
    text = text.replace("\r\n", "\n").strip("\n")
    if len(text) > longest:
        raise UserError(f"The {what} has {len(text):,} characters. Shorten it to {longest:,}.", what)
    if any(unicodedata.category(char) in ("Cc", "Cs") and not char.isspace() for char in text):
        raise UserError(
            f"The {what} holds an invisible control character. Type it again as plain text.", what
        )
    return text
