"""The board of Run. A bitboard is an int with one bit for each cell, numbered like this:

    7   39  40  41  42  43  44
    6     33  34  35  36  37
    5   26  27  28  29  30  31
    4     20  21  22  23  24
    3   13  14  15  16  17  18
    2      7   8   9  10  11
    1    0   1   2   3   4   5

Every neighbour is 1, 6 or 7 bits away, and the unused numbers keep a shift from wrapping round an edge.
"""

import reprlib

from engines._tokens import Token, quote

_FILES = "abcdefghijk"


class Cell(Token):
    """A cell is a string, such as "e3", with the attributes `row`, `column`, `number` and `bit`."""

    __slots__ = ("bit", "column", "number", "row")
    row: int
    """The row, from 1 to 7, as in the cell's name."""
    column: int
    """The column, from 0 for a to 10 for k."""
    number: int
    """The place of the cell's bit in a bitboard."""
    bit: int
    """The bitboard that holds only this cell: `1 << cell.number`."""


def _cell(row: int, column: int) -> Cell:
    number = (13 * (row - 1) + column) // 2
    return Cell._make(f"{_FILES[column]}{row}", row=row, column=column, number=number, bit=1 << number)


CELLS = tuple(_cell(row, column) for row in range(1, 8) for column in range(1 - row % 2, 11, 2))
BY_NAME: dict[str, Cell] = {cell: cell for cell in CELLS}
_BY_BIT = {cell.bit: cell for cell in CELLS}

BOARD = sum(_BY_BIT)
ROWS = {row: sum(cell.bit for cell in CELLS if cell.row == row) for row in range(1, 8)}
START_ROWS = (ROWS[1], ROWS[7])
SIDES = ("white", "brown")


def not_a_seat(seat: object) -> ValueError:
    return ValueError(f"{reprlib.repr(seat)} is not a seat. Give the number 0 for White, or 1 for Brown.")


def find_cell(name: str) -> Cell:
    if name not in BY_NAME:
        raise ValueError(f"{quote(name)} is not a cell. The cells are: {' '.join(CELLS)}.")
    return BY_NAME[name]


def cells_of(bits: int) -> tuple[Cell, ...]:
    """Returns the cells of a bitboard, from a1 to k7."""
    cells = []
    while bits:
        lowest = bits & -bits
        cells.append(_BY_BIT[lowest])
        bits ^= lowest
    return tuple(cells)


def around(bits: int) -> int:
    """Returns the bitboard of all cells that are next to a cell of the bitboard `bits`."""
    return (bits << 1 | bits << 6 | bits << 7 | bits >> 1 | bits >> 6 | bits >> 7) & BOARD


def ahead(bits: int, seat: int) -> int:
    """Returns the bitboard of all cells that are one step forward, for that player, from a cell of `bits`."""
    if seat == 0:
        return (bits << 6 | bits << 7) & BOARD
    if seat == 1:
        return (bits >> 6 | bits >> 7) & BOARD
    raise not_a_seat(seat)


_NEIGHBOURS = {cell: cells_of(around(cell.bit)) for cell in CELLS}


def neighbours(cell: str) -> tuple[Cell, ...]:
    """Returns the cells next to a cell: `neighbours("a1")` is `("c1", "b2")`."""
    return _NEIGHBOURS[find_cell(cell)]


def distance(first: str, second: str) -> int:
    """Returns how many steps a cowboy needs between two cells of an empty board."""
    one, other = find_cell(first), find_cell(second)
    rows, columns = abs(one.row - other.row), abs(one.column - other.column)
    return max(rows, (rows + columns) // 2)
