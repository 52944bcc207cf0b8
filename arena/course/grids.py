"""Reads a CSV file or a workbook as rows of text."""

import io
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from arena.course import workbooks
from arena.course.columns import known_headings
from bots.errors import UserError
from bots.limits import describe_size
from bots.text import decode
from tournaments import sheets

MOST_PEOPLE = 5000
LARGEST_FILE = 10 * 2**20
_MOST_ROWS = 3 * MOST_PEOPLE
_MOST_COLUMNS = 100
# A title and notes may stand above the headings.
_TOP_ROWS = 30
_DELIMITER_NAMES = {",": "commas", ";": "semicolons", "\t": "tabs"}


class Grid(NamedTuple):
    # The description tells the organiser how the file was read.
    description: str
    # Row N is at index N - 1.
    rows: list[list[str]]


def read_grids(data: bytes) -> list[Grid]:
    """Returns a grid for a CSV file, or for each sheet of a workbook that is not empty."""
    if len(data) > LARGEST_FILE:
        raise UserError(
            f"The file is over {describe_size(LARGEST_FILE)}. Delete the columns of grades, "
            "and upload the file again."
        )
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise UserError(
            "This is an old .xls workbook, or it has a password. Save it as .xlsx or CSV, without a password."
        )
    if data.startswith(b"PK\x03\x04"):
        sheets_read = workbooks.read_sheets(data, _MOST_ROWS, _MOST_COLUMNS)
        grids = [
            Grid(f"the workbook's sheet “{title}”", _padded(_trimmed(rows))) for title, rows in sheets_read
        ]
    else:
        grids = [_read_csv(data)]
    if not (grids := [grid for grid in grids if grid.rows]):
        raise UserError("The file is empty. It needs a row of headings, and a row for each person.")
    return grids


def likeliest_header(rows: Sequence[Sequence[str]]) -> int:
    """Returns the number of the first row with the most known headings, or else with the most cells."""
    merits = [(known_headings(row), sum(map(bool, row))) for row in rows[:_TOP_ROWS]]
    best = max(merits, default=(0, 0))
    return next((at for at, merit in enumerate(merits, 1) if merit[0] == best[0] > 0 or merit == best), 1)


def merit_of(rows: Sequence[Sequence[str]]) -> tuple[int, int]:
    """Returns a score that is higher for rows that look more like a class list."""
    header = rows[likeliest_header(rows) - 1] if rows else []
    return known_headings(header), len(header)


def _read_csv(data: bytes) -> Grid:
    try:
        text = sheets.sheet_text(data)
        lines = io.StringIO(text, newline="").readlines()

        def merit(delimiter: str) -> tuple[int, int]:
            return merit_of([row for _, row in sheets.rows_in(lines[:_TOP_ROWS], delimiter, strict=False)])

        delimiter = max(sheets.delimiters_of(text), key=merit)
        rows = _trimmed(row for _, row in sheets.rows_in(lines, delimiter))
    except sheets.BadSheet as error:
        raise UserError(str(error)) from None
    encoding = decode(data).encoding.upper().removesuffix("-SIG").replace("CP", "Windows-")
    return Grid(f"text in {encoding}, separated by {_DELIMITER_NAMES.get(delimiter, delimiter)}", rows)


def _trimmed(rows: Iterable[list[str]]) -> list[list[str]]:
    kept = [
        [sheets.name_in(cell).strip() for cell in row[:_MOST_COLUMNS]] for row in islice(rows, _MOST_ROWS)
    ]
    if any(map(any, kept[_MOST_ROWS - _TOP_ROWS :])):
        raise UserError(f"The file has too many rows. A class list holds up to {MOST_PEOPLE:,} people.")
    while kept and not any(kept[-1]):
        kept.pop()
    return kept


def _padded(rows: list[list[str]]) -> list[list[str]]:
    """A sheet's rows all have the same width, so a note beside the table is under an empty heading."""
    width = max((at for row in rows for at, cell in enumerate(row, 1) if cell), default=0)
    return [(row + [""] * width)[:width] if any(row) else [] for row in rows]
