"""Python source, however it was saved, as UTF-8 with plain line ends."""

import re
from typing import NamedTuple

from bots.errors import UserError
from bots.text import decode

_DECLARATION = re.compile(rb"\A((?:[ \t\f]*(?:#.*)?\n)??[ \t\f]*#.*?coding[:=][ \t]*)([-\w.]+)")
_DECLARATION_SPAN = 1024


class Source(NamedTuple):
    content: bytes
    notes: tuple[str, ...]


def clean_source(name: str, data: bytes) -> Source:
    declaration = _DECLARATION.match(_unix_lines(data[:_DECLARATION_SPAN]))
    decoded = decode(data, declaration[2].decode() if declaration else "", errors="replace")
    content = _unix_lines(decoded.text.lstrip("\ufeff").encode())
    if b"\0" in content:
        raise UserError(f"{name} is not text. Send the bot's Python source as a .py file, or a .zip of it.")
    head, rest = content[:_DECLARATION_SPAN], content[_DECLARATION_SPAN:]
    note = (
        f"{name} is not saved as UTF-8, so it was read as {decoded.encoding}. "
        "Its accents and other special characters may be wrong. To be sure, save it as UTF-8."
    )
    return Source(_DECLARATION.sub(rb"\1utf-8", head) + rest, (note,) if decoded.is_guess else ())


def _unix_lines(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
