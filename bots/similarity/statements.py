"""This module splits source into statements of tokens.

Python's own parser and tokenizer refuse a syntax error, differ between versions, and can be crashed by deep
nesting. This module takes any text, in linear time.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

_NUMBER = r"\.?\d[\w.]*+(?:(?<=[eE])[-+]\d++)?"
_TOKEN = re.compile(
    rf"""
    [^\S\n]*+ (?:
      (?P<newline> \n (?: \s*+ \#[^\n]*+ )*+ \s*+ )
    | (?P<skipped> \#[^\n]*+ | \\\n | \Z )
    | (?P<string> [rRbBuUfFtT]{{0,2}} (?:
          \"\"\" (?: [^"\\]++ | \\. | "(?!"") )*+ (?:\"\"\")?
        | ''' (?: [^'\\]++ | \\. | '(?!'') )*+ (?:''')?
        | " (?: [^"\\\n]++ | \\. )*+ "?
        | ' (?: [^'\\\n]++ | \\. )*+ '? ) )
    | (?P<numbers> {_NUMBER} (?: \s*+ , \s*+ -? {_NUMBER} )*+ )
    | (?P<word> [^\s\x00-\x2f\x3a-\x40\x5b-\x5e\x60\x7b-\x7f]++ )
    | (?P<other> -> | (?: \*\* | // | << | >> | [-+*/%&|^<>=!:@] ) =? | . ) )
    """,
    re.VERBOSE | re.DOTALL,
)
_COMPOUND = {"if", "elif", "else", "for", "while", "try", "except", "finally", "with", "def", "class"}
# No expression holds these, so they end a bracket that was never closed.
_NEVER_IN_BRACKETS = {"def", "class", "return", "while", "import"}
OPENING, CLOSING = frozenset("([{"), frozenset(")]}")
# `NUMBER` stands for any number or list of numbers. Only a lone zero is told apart, for the sake of `if 0:`.
NUMBER, ZERO = "1", "0"
_LONG_QUOTES = ('"""', "'''")
# Normalising a name can take quadratic time, so only its start is read.
_LONGEST_NAME = 200


@dataclass(slots=True, eq=False)
class Statement:
    """This is a simple statement, or the header of a compound statement."""

    tokens: list[str]
    first_line: int
    last_line: int
    indent: int
    parent: "Statement | None" = None

    @property
    def is_header(self) -> bool:
        return self.tokens[-1] == ":"


def is_string(token: str) -> bool:
    return token[-1] in "\"'"


def tokens_of(source: str) -> Iterator[re.Match[str]]:
    """A string is one token, and so is a list of numbers, or a line end with the comments that follow it."""
    return _TOKEN.finditer(source)


def ends_in_a_string(source: str) -> bool:
    """Tells whether a long string is never closed. Which parts of such a file are code cannot be known."""
    if not any(quotes in source for quotes in _LONG_QUOTES):
        return False
    *_, last = ["", *(found["string"] for found in tokens_of(source) if found["string"])]
    text = last.lstrip("rRbBuUfFtT")
    return text.startswith(_LONG_QUOTES) and not text[3:].endswith(text[:3])


def statements_of(tokens: Iterable[re.Match[str]]) -> Iterator[Statement]:
    """The statements come in order. Each one's `parent` is the header that it is indented under."""
    headers: list[Statement] = []
    for statement in _split(tokens):
        while headers and headers[-1].indent >= statement.indent:
            headers.pop()
        statement.parent = headers[-1] if headers else None
        if statement.is_header:
            headers.append(statement)
        yield statement


def _number(text: str) -> str:
    return NUMBER if text.strip("0.") else ZERO


def _split(matches: Iterable[re.Match[str]]) -> Iterator[Statement]:
    tokens: list[str] = []
    line = first_line = last_line = 1
    depth = indent = margin = 0
    for found in matches:
        kind = found.lastgroup or ""
        text = found[kind]
        if kind == "word" and not text.isascii():
            # Python takes all spellings of a name for the same.
            text = unicodedata.normalize("NFKC", text[:_LONGEST_NAME])
        if depth and text in _NEVER_IN_BRACKETS:
            yield Statement(tokens, first_line, last_line, indent)
            tokens, depth, indent = [], 0, margin
        is_end = not depth and (kind == "newline" or text == ";")
        if not tokens:
            first_line = line
        if kind not in ("word", "other"):
            line += text.count("\n")
        if not is_end and kind not in ("newline", "skipped") and text != "async":
            last_line = line
            tokens.append(_number(text) if kind == "numbers" else text)
            if text in OPENING:
                depth += 1
            elif depth and text in CLOSING:
                depth -= 1
        opens_block = text == ":" and not depth and tokens[0] in _COMPOUND
        if tokens and (is_end or opens_block):
            yield Statement(tokens, first_line, last_line, indent)
            # What follows a header on its line is its body.
            tokens, indent = [], indent + opens_block
        if kind == "newline":
            spaces = text.rpartition("\n")[2]
            margin = len(spaces) + 7 * spaces.count("\t")
            indent = indent if tokens else margin
    if tokens:
        yield Statement(tokens, first_line, last_line, indent)
