"""Text that people choose and everyone sees."""

import unicodedata

from bots.errors import UserError

# Control characters, lone surrogates, and the marks that reorder the text around them.
_BIDI_MARKS = "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"


def clean_line(text: str, what: str, longest: int, may_be_empty: bool = False) -> str:
    line = " ".join(unicodedata.normalize("NFC", text).split())
    if not line and not may_be_empty:
        raise UserError(f"The {what} is empty. Give one.")
    if len(line) > longest:
        raise UserError(f"The {what} has {len(line)} characters. Shorten it to {longest}.")
    if any(unicodedata.category(char) in ("Cc", "Cs") or char in _BIDI_MARKS for char in line):
        raise UserError(f"The {what} holds a control character. Type it again as plain text.")
    return line


def looks_like(text: str) -> str:
    """Without letter case, other widths and the characters that do not show."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return "".join(char for char in folded if unicodedata.category(char) != "Cf").strip()


def clean_text(text: str, what: str, longest: int) -> str:
    """Several lines, which may be none."""
    text = text.replace("\r\n", "\n").strip("\n")
    if len(text) > longest:
        raise UserError(f"The {what} has {len(text):,} characters. Shorten it to {longest:,}.")
    if any(unicodedata.category(char) in ("Cc", "Cs") and not char.isspace() for char in text):
        raise UserError(f"The {what} holds a control character. Type it again as plain text.")
    return text
