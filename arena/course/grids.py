"""Reads a CSV file or a workbook as rows of text."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Sequence
from datetime import datetime, time
from itertools import islice
from typing import NamedTuple

from arena.course.columns import known_headings
from bots.errors import UserError
from bots.limits import describe_size
from bots.text import decode
from tournaments import sheets

MOST_PEOPLE = 5000
LARGEST_FILE = 10 * 2**20
_LARGEST_WORKBOOK = 40 * 2**20  # This limit applies to the unpacked size.
_MOST_ROWS = 3 * MOST_PEOPLE
_MOST_COLUMNS = 100
# A title and notes may stand above the headings.
_TOP_ROWS = 30
_DELIMITER_NAMES = {",": "commas", ";": "semicolons", "\t": "tabs"}
# This matches a number format such as 00000000 or "S"000\-0000.
_PADDED = re.compile(r'(?:0|"[^"]*"|\\.|[- /])+')


class Grid(NamedTuple):
    # The description tells the organiser how the file was read.
    description: str
    # Row N is at index N - 1.
    rows: list[list[str]]


def read_grids(data: bytes) -> list[Grid]:
    """Returns a grid for a CSV file, or for each sheet of a workbook that is not empty."""
    if len(data) > LARGEST_FILE:
        raise UserError(f"The file is over {describe_size(LARGEST_FILE)}. Delete its columns of marks.")
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise UserError(
            "This is an old .xls workbook, or has a password. Save it as .xlsx or CSV, with none."
        )
    grids = _read_workbook(data) if data.startswith(b"PK\x03\x04") else [_read_csv(data)]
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


def _read_workbook(data: bytes) -> list[Grid]:
    # Importing openpyxl at the top would slow the start of every process.
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive, warnings.catch_warnings(action="ignore"):
            if sum(part.file_size for part in archive.infolist()) > _LARGEST_WORKBOOK:
                raise UserError("The workbook is too large. Save the class list's sheet alone, as CSV.")
            book = openpyxl.load_workbook(io.BytesIO(data), data_only=True, keep_links=False)
    except UserError:
        raise
    except Exception:  # A damaged workbook raises whatever its zip or XML reader does.
        raise UserError(
            "This is no .xlsx workbook, or it is damaged. Save it again as .xlsx or CSV."
        ) from None
    grids = []
    for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
        cells = sheet.iter_rows(1, min(sheet.max_row, _MOST_ROWS), 1, min(sheet.max_column, _MOST_COLUMNS))
        rows = [
            [_shown(cell.value, cell.number_format) if cell.value is not None else "" for cell in row]
            for row in cells
        ]
        # A team's name is often merged down its members' rows.
        for merged in sheet.merged_cells.ranges:
            for row in rows[merged.min_row : merged.max_row] if merged.min_col <= _MOST_COLUMNS else ():
                row[merged.min_col - 1] = rows[merged.min_row - 1][merged.min_col - 1]
        grids.append(Grid(f"the workbook's sheet “{sheet.title}”", _trimmed(rows)))
    return grids


def _shown(value: object, number_format: str) -> str:
    """Returns a cell's text as the spreadsheet shows it, including any leading zeros."""
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    pattern = number_format.partition(";")[0]
    if type(value) is not int or value < 0 or not _PADDED.fullmatch(pattern):
        return str(value)
    parts = re.findall(r'"[^"]*"|\\.|.', pattern)
    places = parts.count("0")
    digits = str(value).zfill(places)
    # If the number has more digits than the format has places, the first place takes the extra digits.
    filling = iter([digits[: len(digits) - places + 1], *digits[len(digits) - places + 1 :]])
    return (
        "".join(next(filling) if part == "0" else part.strip('"\\') for part in parts) if places else digits
    )


def _trimmed(rows: Iterable[list[str]]) -> list[list[str]]:
    kept = [
        [sheets.name_in(cell).strip() for cell in row[:_MOST_COLUMNS]] for row in islice(rows, _MOST_ROWS)
    ]
    if any(map(any, kept[_MOST_ROWS - _TOP_ROWS :])):
        raise UserError(f"The file has too many rows. A class list holds up to {MOST_PEOPLE:,} people.")
    while kept and not any(kept[-1]):
        kept.pop()
    return kept
