"""Every action of Run, made once, and the tables that list them without looking at single cells."""

from typing import Literal

from engines._tokens import Token
from engines.run.board import CELLS, START_ROWS, Cell, ahead, around, cells_of

Piece = Literal["cow", "cowboy"]
PIECES: tuple[Piece, Piece] = ("cow", "cowboy")

# An action's `_code` is a sum of these, and its `_flips` are on the bitboard of its kind of piece.
BY_COWBOY, FROM_HAND, PLACES, SCORES = 1, 2, 4, 8


class Action(Token):
    """An action is a string, such as "move c1 d2", with attributes `kind`, `piece`, `source` and `target`.

    Action              kind      source  target
    place cow c1        "place"   None    c1
    move c1 d2          "move"    c1      d2
    score e7            "score"   e7      None
    remove e3           "remove"  e3      None
    remove cow          "remove"  None    None
    """

    __slots__ = ("kind", "piece", "source", "target")
    kind: Literal["place", "move", "score", "remove"]
    """The action's first word: place, move, score or remove."""
    piece: Piece
    """The piece that acts: "cow" or "cowboy"."""
    source: Cell | None
    """The cell that the piece leaves, or None if the piece comes from the hand."""
    target: Cell | None
    """The cell that the piece goes to, or None if the piece leaves the game."""


def _action(kind: str, piece: Piece, source: Cell | None = None, target: Cell | None = None) -> Action:
    cells = [cell for cell in (source, target) if cell]
    text = " ".join([kind, *cells] if source else [kind, piece, *cells])
    flips = sum(cell.bit for cell in cells)
    code = BY_COWBOY * (piece == "cowboy") + FROM_HAND * (not source)
    code += {"place": PLACES, "score": SCORES}.get(kind, 0)
    return Action._make(text, kind=kind, piece=piece, source=source, target=target, _flips=flips, _code=code)


# The actions that remain, for each way in which their targets can be blocked.
ByBlockers = dict[int, tuple[Action, ...]]


def _by_blockers(kind: str, piece: Piece, source: Cell | None, targets: int) -> ByBlockers:
    table: ByBlockers = {0: ()}
    for target in cells_of(targets):
        action = _action(kind, piece, source, target)
        blocked = {blockers | target.bit: actions for blockers, actions in table.items()}
        table = {blockers: (*actions, action) for blockers, actions in table.items()} | blocked
    return table


# A piece's bit, the cells that it steps to, and its actions.
Steps = tuple[int, int, ByBlockers]


def _cow_steps(cell: Cell, seat: int) -> Steps:
    if targets := ahead(cell.bit, seat):
        return cell.bit, targets, _by_blockers("move", "cow", cell, targets)
    return cell.bit, 0, {0: (_action("score", "cow", cell),)}


def _cowboy_steps(cell: Cell) -> Steps:
    return cell.bit, around(cell.bit), _by_blockers("move", "cowboy", cell, around(cell.bit))


def _by_bit_length(entries: list[Steps]) -> list[Steps]:
    """`bit_length` is Python's quickest way to find a piece on a bitboard, so it is the index."""
    found = {entry[0].bit_length(): entry for entry in entries}
    return [found.get(length, (0, 0, {})) for length in range(max(found) + 1)]


COW_STEPS = [_by_bit_length([_cow_steps(cell, seat) for cell in CELLS]) for seat in (0, 1)]
COWBOY_STEPS = _by_bit_length([_cowboy_steps(cell) for cell in CELLS])
COW_PLACEMENTS = [_by_blockers("place", "cow", None, row) for row in START_ROWS]
COWBOY_PLACEMENTS = [_by_blockers("place", "cowboy", None, row) for row in START_ROWS]
_REMOVALS = {piece: {cell: _action("remove", piece, cell) for cell in CELLS} for piece in PIECES}
_REMOVALS_FROM_HAND = {piece: _action("remove", piece) for piece in PIECES}


def removals(piece: Piece, on_board: int) -> list[Action]:
    """Returns the removals open to a player who has no other action with this kind of piece."""
    return [_REMOVALS[piece][cell] for cell in cells_of(on_board)] or [_REMOVALS_FROM_HAND[piece]]
