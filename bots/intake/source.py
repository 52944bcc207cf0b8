"""Python source, however it was saved, as UTF-8 with plain line ends."""

import codecs
import re

from bots.errors import UserError

# UTF-32's mark begins like UTF-16's, so it comes first.
_MARKS = [
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
]
_DECLARATION = re.compile(r"\A((?:[ \t\f]*(?:#.*)?\n)??[ \t\f]*#.*?coding[:=][ \t]*)([-\w.]+)", re.ASCII)
_DECLARATION_SPAN = 1024
# Python offers these as text codecs, but no editor saves in them and some take quadratic time.
_NOT_FOR_FILES = {"idna", "punycode", "unicode-escape", "raw-unicode-escape", "undefined", "utf-7"}


def clean_source(name: str, data: bytes) -> bytes:
    text = _unix_lines(_decode(data)).lstrip("\ufeff")
    if "\0" in text:
        raise UserError(f"{name} is not text. Send the bot's Python source as a .py file, or a .zip of it.")
    head, rest = text[:_DECLARATION_SPAN], text[_DECLARATION_SPAN:]
    return (_DECLARATION.sub(r"\1utf-8", head) + rest).encode(errors="replace")


def _unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _decode(data: bytes) -> str:
    for encoding in [*_stated_encodings(data), "utf-8", "cp1252"]:
        try:
            return data.decode(encoding)
        except (ValueError, LookupError):
            continue
    return data.decode("latin-1")


def _stated_encodings(data: bytes) -> list[str]:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return [encoding]
    # Source begins with ASCII, so UTF-16 without a mark shows as a zero in every other byte.
    if re.match(rb"([^\0]\0){4}", data):
        return ["utf-16-le"]
    if re.match(rb"(\0[^\0]){4}", data):
        return ["utf-16-be"]
    declared = _DECLARATION.match(_unix_lines(data[:_DECLARATION_SPAN].decode("latin-1")))
    try:
        encoding = codecs.lookup(declared[2]).name if declared else ""
        # The declaration was read as ASCII, so an encoding that disagrees about ASCII is not this file's.
        fits = encoding not in _NOT_FOR_FILES and b"# coding".decode(encoding) == "# coding"
    except (LookupError, ValueError):
        return []
    return [encoding] if fits else []
