"""Writes every CSV export, and reads CSV files that a spreadsheet has touched."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from bots.text import decode

_DELIMITERS = ",;\t|"
# Text that is already behind apostrophes gets one more, so that taking one off always gives it back.
_FORMULA = re.compile(r"'*(?:\s*[=+\-@]|[\t\r\n])")


class BadSheet(ValueError):
    """The message gives the row, the cause and the fix."""


def csv_lines(header: Sequence[str], rows: Iterable[Iterable[object]]) -> Iterator[str]:
    """Yields the header and each row as a line. Text that a spreadsheet would run gets an apostrophe."""
    line = io.StringIO()
    writer = csv.writer(line)
    for row in chain([header], rows):
        writer.writerow(
            f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row
        )
        yield line.getvalue()
        line.seek(0)
        line.truncate()


def sheet_text(data: bytes) -> str:
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise BadSheet("This is a workbook or a zip, not a CSV file. Save the sheet as CSV.")
    try:
        text = decode(data).text
    except UnicodeDecodeError:
        raise BadSheet(
            "The file is not text in UTF-8, UTF-16 or Windows-1252. Save it as 'CSV UTF-8'."
        ) from None
    # Joined files have a byte order mark each, and old tools pad with NUL or end with Ctrl-Z.
    return text.replace("\ufeff", "").replace("\0", "").rstrip("\x1a")


def delimiters_of(text: str) -> str:
    declared = re.match(r'"?sep=(.)', text, re.IGNORECASE)
    return _DELIMITERS + (declared[1].strip('"\r') if declared else "")


class NoHeader(BadSheet):
    pass


class Sheet(NamedTuple):
    # This is the first of the wanted layouts whose columns are all there.
    layout: Sequence[str]
    # The header is kept as it was written.
    header: list[str]
    # Each row has its number, and a cell for every column that was asked for.
    rows: Iterator[tuple[int, Mapping[str, str]]]


def read_sheet(text: str, layouts: Sequence[Sequence[str]], optional: Sequence[str]) -> Sheet:
    """Skips whatever stands above the header, such as a title, and also empty rows and repeated headers."""
    lines = io.StringIO(text, newline="").readlines()
    delimiters = delimiters_of(text)
    names, hint = set(chain(*layouts)), ""
    for above, line in enumerate(lines):
        for delimiter in delimiters if any(name in line.casefold() for name in names) else ():
            _, cells = next(rows_in([line], delimiter, above, strict=False))
            header = [cell.strip().casefold() for cell in cells]
            for layout in layouts:
                missing = [name for name in layout if name not in header]
                if not missing:
                    rows = rows_in(lines[above + 1 :], delimiter, above + 1, strict=True)
                    columns = _columns(header, [*layout, *optional], above + 1)
                    return Sheet(layout, cells, _cells(rows, columns, layout, optional))
                if len(missing) == 1 and not hint:
                    hint = f" Row {above + 1} lacks '{missing[0]}'."
    *most, last = layouts[0]
    raise NoHeader(
        f"No row names the columns {', '.join(most)} and {last}.{hint} "
        f"Put the row '{','.join(layouts[0])}' above the others."
    )


def _columns(header: list[str], names: Sequence[str], row: int) -> dict[str, int]:
    for name in names:
        if header.count(name) > 1:
            raise BadSheet(f"Row {row} has two columns called '{name}'. Rename or delete one.")
    return {name: header.index(name) for name in names if name in header}


def _cells(
    rows: Iterable[tuple[int, list[str]]],
    columns: Mapping[str, int],
    needed: Sequence[str],
    optional: Sequence[str],
) -> Iterator[tuple[int, Mapping[str, str]]]:
    blank = dict.fromkeys([*needed, *optional], "")
    for number, row in rows:
        cells = blank | {name: row[column].strip() for name, column in columns.items() if column < len(row)}
        empty = [name for name in needed if not cells[name]]
        if len(empty) == len(needed) or all(cells[name].casefold() == name for name in needed):
            continue
        if empty:
            raise BadSheet(f"Row {number} has nothing under '{empty[0]}'. Fill it in, or delete the row.")
        yield number, cells


def rows_in(
    lines: list[str], delimiter: str, above: int = 0, strict: bool = True
) -> Iterator[tuple[int, list[str]]]:
    """Yields the rows with their numbers, which count on from `above`."""
    number = above
    try:
        for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict):
            number += 1
            yield number, row
    except csv.Error as error:
        raise BadSheet(
            f"Row {number + 1} is not valid CSV ({error}). Check that its quotation marks are paired."
        ) from None


def name_in(cell: str) -> str:
    """Returns the name as it was before `csv_lines` or a spreadsheet changed it."""
    name = cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
    return unicodedata.normalize("NFC", name.replace("\N{NO-BREAK SPACE}", " "))
