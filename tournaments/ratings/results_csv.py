"""CSV out and in: the writer of every export, and a reader of duel results that a spreadsheet has touched."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from bots.text import decode
from tournaments.play.results import Result

_REQUIRED = ("white", "brown", "result")
_PAIR = "pair"
_DELIMITERS = ",;\t|"
_POINTS = {"1-0": 1.0, "0-1": 0.0, "1/2-1/2": 0.5, "0.5-0.5": 0.5}
# Dashes, the fraction slash and the decimal comma, as autocorrect and other locales write them.
_PLAIN_SIGNS = str.maketrans(
    dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-") | {"\u2044": "/", ",": "."}
)
# Text that is already behind apostrophes gets one more, so that taking one off always gives it back.
_FORMULA = re.compile(r"'*(?:\s*[=+\-@]|[\t\r\n])")
_DATE = re.compile(
    r"""
      \d{1,4} [-/.] \d{1,2} [-/.] \d{1,4} .*        # 2000-01-01, 1/1/2000 0:00
    | (\d{1,2} [-/.]?)? [^\W\d]{3,9} \.? ([-/,]? \d{1,4})?     # Jan-00, 1-Jan
    | [34]\d{4}                                     # 36526, a date shown as its serial number
    """,
    re.VERBOSE,
)


class BadResults(ValueError):
    """The file cannot be read as results. The message gives the row, the cause and the fix."""


def csv_lines(header: Sequence[str], rows: Iterable[Iterable[object]]) -> Iterator[str]:
    """The header and each row as a line. Text that a spreadsheet would run goes behind an apostrophe."""
    line = io.StringIO()
    writer = csv.writer(line)
    for row in chain([header], rows):
        writer.writerow(
            f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row
        )
        yield line.getvalue()
        line.seek(0)
        line.truncate()


def read_results(data: bytes) -> tuple[list[str], list[Result]]:
    """The names in order of appearance, and the games, whose players are places in that list.

    Games of the same two bots with the same `pair` share a deal. A row with no `pair` stands alone.
    """
    header, rows = _find_table(_decode(data))
    columns = [header.index(name) for name in (*_REQUIRED, _PAIR) if name in header]
    players: dict[str, int] = {}
    deals: dict[object, int] = {}
    results = []
    for number, row in rows:
        white, brown, result, *pair = (row[column].strip() if column < len(row) else "" for column in columns)
        is_header = (white.casefold(), brown.casefold(), result.casefold()) == _REQUIRED
        if is_header or not (white or brown or result):
            continue
        if not (white and brown and result):
            empty = _REQUIRED[(white, brown, result).index("")]
            raise BadResults(f"Row {number} has nothing under '{empty}'. Fill it in, or delete the row.")
        points = _points(result, number)
        first, second = (players.setdefault(_name(cell), len(players)) for cell in (white, brown))
        if first == second:
            raise BadResults(
                f"Row {number} has {white!r} on both sides. Give the two bots different names, "
                "or delete the row."
            )
        # Spreadsheets round long numbers. With the two bots in the key, such pairs still stay apart.
        label = unicodedata.normalize("NFKC", pair[0]) if pair else ""
        deal = (label, min(first, second), max(first, second)) if label else number
        results.append(Result(first, second, points, deals.setdefault(deal, len(deals))))
    return list(players), results


def _decode(data: bytes) -> str:
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise BadResults("This is a workbook or a zip, not a CSV file. Save the sheet as CSV.")
    try:
        text = decode(data).text
    except UnicodeDecodeError:
        raise BadResults(
            "The file is not text in UTF-8, UTF-16 or Windows-1252. Save it as 'CSV UTF-8'."
        ) from None
    # Joined files have a byte order mark each, and old tools pad with NUL or end with Ctrl-Z.
    return text.replace("\ufeff", "").replace("\0", "").rstrip("\x1a")


def _find_table(text: str) -> tuple[list[str], Iterator[tuple[int, list[str]]]]:
    """The header, and the numbered rows after it. Whatever stands above it, such as a title, is skipped."""
    lines = io.StringIO(text, newline="").readlines()
    declared = re.match(r'"?sep=(.)', text, re.IGNORECASE)
    delimiters = _DELIMITERS + (declared[1].strip('"\r') if declared else "")
    hint = ""
    for above, line in enumerate(lines):
        if not any(name in line.casefold() for name in _REQUIRED):
            continue
        for delimiter in delimiters:
            _, cells = next(_rows([line], delimiter, above, strict=False))
            header = [cell.strip().casefold() for cell in cells]
            missing = [name for name in _REQUIRED if name not in header]
            if len(missing) == 1 and not hint:
                hint = f" Row {above + 1} lacks '{missing[0]}'."
            if missing:
                continue
            for name in (*_REQUIRED, _PAIR):
                if header.count(name) > 1:
                    raise BadResults(
                        f"Row {above + 1} has two columns called '{name}'. Rename or delete one."
                    )
            return header, _rows(lines[above + 1 :], delimiter, above + 1, strict=True)
    raise BadResults(
        f"No row names the columns white, brown and result.{hint} "
        "Put the row 'white,brown,result' above the games."
    )


def _rows(lines: list[str], delimiter: str, above: int, strict: bool) -> Iterator[tuple[int, list[str]]]:
    number = above
    try:
        for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict):
            number += 1
            yield number, row
    except csv.Error as error:
        raise BadResults(
            f"Row {number + 1} is not valid CSV ({error}). Check that its quotation marks are paired."
        ) from None


def _name(cell: str) -> str:
    name = cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
    return unicodedata.normalize("NFC", name.replace("\N{NO-BREAK SPACE}", " "))


def _points(cell: str, row: int) -> float:
    if cell in _POINTS:
        return _POINTS[cell]
    # '1-0 and ="1-0" are how people keep a spreadsheet from reading a date.
    text = "".join(unicodedata.normalize("NFKC", cell).split()).lstrip("'=").strip('"')
    plain = text.translate(_PLAIN_SIGNS)
    if plain in _POINTS:
        return _POINTS[plain]
    if _DATE.fullmatch(text) and not text.isalpha():
        raise BadResults(
            f"Row {row}: the result {cell!r} is a date. A spreadsheet has turned the score into one, and it "
            "cannot be told back. Use the original file, or import it with the 'result' column as text."
        )
    raise BadResults(f"Row {row}: {cell!r} is not a result. Write 1-0, 0-1 or 1/2-1/2.")
