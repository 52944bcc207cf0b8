"""Reads the sheets of an .xlsx workbook as text. It streams them, so a far-off cell costs nothing."""

import io
import re
import warnings
import zipfile
from contextlib import closing
from datetime import datetime, time
from typing import Any

from bots.errors import UserError

# A formula that was saved without its value is read as this text, followed by the cell's address.
NO_VALUE = "#NO VALUE IN "

_LARGEST_UNPACKED = 40 * 2**20
# All sheets together may have the rows of this many full ones.
_SHEETS_WORTH = 4
_TOO_LARGE = "The workbook is too large. Save only the sheet with the class list, as CSV."
_SAVE_AGAIN = "Save it as “Excel Workbook (.xlsx)” or as CSV."
# A zip file that holds one of these parts is of a kind that cannot be read.
_OTHER_KINDS = {
    "content.xml": "an OpenDocument file, such as .ods",
    "xl/workbook.bin": "a binary .xlsb workbook",
    "Index/Document.iwa": "a Numbers file",
}
# This matches a number format such as 00000000 or "S"000\-0000.
_PADDED = re.compile(r'(?:0|"[^"]*"|\\.|[- /])+')


Rows = list[list[str]]


def read_sheets(data: bytes, most_rows: int, most_columns: int) -> list[tuple[str, Rows]]:
    """Returns each visible sheet's title and rows."""
    # Importing openpyxl at the top would slow the start of every process.
    import openpyxl

    try:
        _require_readable(data)
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
            with closing(book):
                if not book.worksheets:
                    raise UserError(
                        f"No sheet can be read in this workbook. It may be “Strict Open XML”. {_SAVE_AGAIN}"
                    )
                if not (visible := [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]):
                    raise UserError(
                        "Every sheet of this workbook is hidden. Unhide the one with the class list."
                    )
                sheets, room = [], _SHEETS_WORTH * most_rows
                for sheet in visible:
                    sheets.append((sheet.title, rows := _rows_of(sheet, most_rows, most_columns)))
                    if (room := room - len(rows)) < 0:
                        raise UserError(_TOO_LARGE)
                return sheets
    except UserError:
        raise
    except Exception:  # A damaged workbook raises whatever its zip or XML reader does.
        raise UserError(f"This is not an .xlsx workbook, or it is damaged. {_SAVE_AGAIN}") from None


def _require_readable(data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if kind := next((kind for part, kind in _OTHER_KINDS.items() if part in archive.namelist()), None):
            raise UserError(f"This is {kind}, which cannot be read. {_SAVE_AGAIN}")
        if sum(part.file_size for part in archive.infolist()) > _LARGEST_UNPACKED:
            raise UserError(_TOO_LARGE)


def _rows_of(sheet: Any, most_rows: int, most_columns: int) -> Rows:
    from openpyxl.utils import coordinate_to_tuple, range_boundaries
    from openpyxl.utils.escape import unescape

    sheet.reset_dimensions()  # Otherwise every row is filled up to the farthest cell that has a format.
    rows = [
        [
            "" if cell.value is None else unescape(_shown(cell.value, cell.number_format))
            for cell in row[:most_columns]
        ]
        for row in sheet.iter_rows(max_row=most_rows)
    ]

    while rows and not any(rows[-1]):
        rows.pop()

    def put(row: int, column: int, text: str) -> None:
        if row <= len(rows) and column <= most_columns:
            rows[row - 1] += [""] * (column - len(rows[row - 1]))
            rows[row - 1][column - 1] = text

    unsaved, merged = _unsaved_and_merged(sheet)
    for address in unsaved:
        put(*coordinate_to_tuple(address), NO_VALUE + address)
    # A team's name is often merged down its members' rows.
    for column, top, _, bottom in map(range_boundaries, merged):
        if column and top and bottom and top <= len(rows) and column <= len(rows[top - 1]):
            for row in range(top + 1, min(bottom, len(rows)) + 1):
                put(row, column, rows[top - 1][column - 1])
    return rows


def _unsaved_and_merged(sheet: Any) -> tuple[list[str], list[str]]:
    """Returns the addresses of formulas without a value, and of merged cells. openpyxl streams neither."""
    from defusedxml.ElementTree import iterparse

    unsaved, merged = [], []
    with sheet._get_source() as source:
        for _, element in iterparse(source):
            tag = element.tag.rpartition("}")[2]
            # A formula whose value is the empty text has the type "str".
            if tag == "c" and len(element) and element[0].tag.endswith("}f") and element.get("t") != "str":
                unsaved += [] if element.findtext("{*}v") else [element.get("r", "A1")]
            elif tag == "mergeCell":
                merged.append(element.get("ref"))
            elif tag == "row":
                element.clear()
    return unsaved, merged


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
