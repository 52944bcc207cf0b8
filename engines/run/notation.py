"""Reads and writes a position of Run as one line of text. `Run.parse` describes the text."""

import re
from typing import Literal, NamedTuple, cast

from engines._tokens import quote
from engines.run.board import CELLS, SIDES, cells_of

START = "....../...../....../...../....../...../...... white 7,5 7,5 0-0 opening"
COWS, COWBOYS = 7, 5

Phase = Literal["opening", "new", "cow", "cowboy", "cow*", "cowboy*", "over"]

_LETTERS = "wWbB"
_ROWS_FROM_TOP = [[cell for cell in CELLS if cell.row == row] for row in range(7, 0, -1)]
_POSITION = re.compile(
    r"((?:[.wWbB]{6}/[.wWbB]{5}/){3}[.wWbB]{6}) (white|brown) (\d),(\d) (\d),(\d) (\d)-(\d) "
    r"(opening|new|cow\*?|cowboy\*?|over)",
    re.ASCII,
)


class Fields(NamedTuple):
    boards: list[int]  # In the order of `_LETTERS`.
    hands: list[tuple[int, int]]
    player: int
    phase: Phase
    scores: tuple[int, int]


def letters(boards: list[int]) -> dict[str, str]:
    """Returns the letter of each occupied cell. `boards` has White's cows and cowboys, and then Brown's."""
    marked = zip(_LETTERS, boards, strict=True)
    return {str(cell): letter for letter, bits in marked for cell in cells_of(bits)}


def write(fields: Fields) -> str:
    occupied = letters(fields.boards)
    rows = "/".join("".join(occupied.get(cell, ".") for cell in row) for row in _ROWS_FROM_TOP)
    hands = " ".join(f"{cows},{cowboys}" for cows, cowboys in fields.hands)
    return f"{rows} {SIDES[fields.player]} {hands} {fields.scores[0]}-{fields.scores[1]} {fields.phase}"


def read(text: str) -> Fields:
    match = _POSITION.fullmatch(" ".join(text.split()))
    if not match:
        raise ValueError(f"{quote(text)} is not a position of Run. A position looks like this: {START}")
    rows, side, *digits, phase = match.groups()
    cells = [cell for row in _ROWS_FROM_TOP for cell in row]
    marks = list(zip(cells, rows.replace("/", ""), strict=True))
    boards = [sum(cell.bit for cell, mark in marks if mark == letter) for letter in _LETTERS]
    white_hand, brown_hand, scores = ((int(digits[at]), int(digits[at + 1])) for at in (0, 2, 4))
    fields = Fields(boards, [white_hand, brown_hand], SIDES.index(side), cast(Phase, phase), scores)
    if phase == "opening" and match.group() != START:
        raise ValueError(f"Only the first position is in the phase 'opening': {START}")
    if flaw := _flaw(fields):
        raise ValueError(f"That position is impossible: {flaw}.")
    return fields


def _flaw(fields: Fields) -> str | None:
    boards, hands, player, phase, scores = fields
    cows = [boards[2 * seat].bit_count() + hands[seat][0] for seat in (0, 1)]
    cowboys = [boards[2 * seat + 1].bit_count() + hands[seat][1] for seat in (0, 1)]
    for seat, side in enumerate(SIDES):
        if cows[seat] + scores[seat] > COWS:
            return f"{side} has more than {COWS} cows, counting those scored"
        if cowboys[seat] > COWBOYS:
            return f"{side} has more than {COWBOYS} cowboys"
    if (phase == "over") == any(cows):
        return "the phase is 'over' exactly when no cow is left"
    due = {"cow": cows[player], "cowboy": cowboys[player], "new": cows[player] + cowboys[player]}
    if due.get(phase.rstrip("*")) == 0:
        return f"{SIDES[player]} acts next, but has no piece to act with"
    return None
