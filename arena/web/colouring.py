"""Colours Python with Pygments. Sources come from strangers, so the work for one page is bounded."""

import time
from collections.abc import Iterator, Sequence
from functools import cache
from html import escape
from itertools import groupby

from django.utils.safestring import SafeString
from pygments.lexers.python import PythonLexer
from pygments.token import Comment, Keyword, Name, Number, Operator, String, _TokenType, is_token_subtype

_CPU_SECONDS = 0.5
# Some of the lexer's patterns take quadratic time in the length of a line, or of a run of white space.
_LONGEST_LINE = 300
# These are the classes of code.css. A token gets the first class whose family holds it.
_STYLES = (
    (Comment, "comment"),
    (String, "string"),
    (Number, "constant"),
    (Keyword.Constant, "constant"),
    (Keyword, "keyword"),
    (Operator.Word, "keyword"),
    (Name.Function, "defined"),
    (Name.Class, "defined"),
    (Name.Decorator, "builtin"),
    (Name.Builtin, "builtin"),
    (Name.Exception, "builtin"),
)


class Colourist:
    """A colourist serves one page. Once its time is spent, the remaining lines stay plain."""

    def __init__(self, cpu_seconds: float = _CPU_SECONDS) -> None:
        self._lexer = PythonLexer()
        self._seconds_left = cpu_seconds

    def lines(self, source: Sequence[str]) -> list[SafeString]:
        """Returns each line as HTML that reads exactly as the line does."""
        lexed = [line.rstrip() if len(line) <= _LONGEST_LINE else "" for line in source]
        marked: list[list[str]] = [[] for _ in source]
        lengths, row = [0] * len(source), 0
        for style, run in groupby(self._tokens("\n".join(lexed)), key=lambda token: token[0]):
            pieces = "".join(text for _, text in run).split("\n")
            for number, piece in enumerate(pieces, row):
                if piece:
                    marked[number].append(
                        f'<i class="{style}">{escape(piece)}</i>' if style else escape(piece)
                    )
                    lengths[number] += len(piece)
            row += len(pieces) - 1
        return [
            SafeString("".join(parts) + escape(line[length:]))
            for line, parts, length in zip(source, marked, lengths, strict=True)
        ]

    def _tokens(self, text: str) -> Iterator[tuple[str, str]]:
        """Yields the pieces of the text with their styles, until the time is spent."""
        deadline, position = time.thread_time() + self._seconds_left, 0
        for _, kind, piece in self._lexer.get_tokens_unprocessed(text + "\n"):
            self._seconds_left = deadline - time.thread_time()
            if self._seconds_left <= 0 or not text.startswith(piece, position):
                return
            position += len(piece)
            yield _style_of(kind), piece


@cache
def _style_of(kind: _TokenType) -> str:
    return next((style for family, style in _STYLES if is_token_subtype(kind, family)), "")
