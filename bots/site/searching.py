"""The matching behind a search box, where "ZOË" and "zoe" both find Zoë.

SQLite, and PostgreSQL in some locales, know the case of ASCII letters only. So each letter's spellings are
written out in a pattern that both databases read alike.
"""

import re
import unicodedata
from collections import defaultdict
from functools import cache

from django.db.models import Q

_ACCENT = "[\u0300-\u036f]"
# No letter beyond this code point has a case or an accent.
_LAST_LETTER = 0x1E943


def holding(wanted: str, *fields: str) -> Q:
    """Selects the rows in which any of these fields holds the text, whatever its case and accents."""
    pattern = _pattern(plain(wanted))
    return Q(*((f"{field}__regex", pattern) for field in fields), _connector=Q.OR) if pattern else Q()


def plain(text: str) -> str:
    """Returns the text without letter case and accents."""
    bare = re.sub(_ACCENT, "", unicodedata.normalize("NFD", text.casefold()))
    return unicodedata.normalize("NFC", bare)


@cache
def _spellings() -> dict[str, str]:
    """Maps plain text to the other letters that stand for it: "e" has É, and "ss" has ß."""
    found = defaultdict[str, str](str)
    for letter in filter(str.isalpha, map(chr, range(_LAST_LETTER + 1))):
        if letter.upper() != letter.lower() and plain(letter) != letter:
            found[plain(letter)] += letter
    return dict(found)


def _pattern(text: str) -> str:
    return "".join(map(_either, re.findall("ss|.", text, re.DOTALL)))


def _either(part: str) -> str:
    others = _spellings().get(part, "")
    if len(part) > 1:
        return f"(?:[{others}]|{''.join(map(_either, part))})"
    # An accent may be stored as a character of its own.
    return f"[{part}{others}]{_ACCENT}*" if others else re.escape(part)
