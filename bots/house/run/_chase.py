"""Which cows a cowboy can still catch, when the two race on an otherwise empty board."""

from functools import cache

from engines.run import CELLS, Cell, ahead, around, neighbours


@cache
def shadow(hunter: Cell, seat: int) -> int:
    """The cells from which a cow of that seat cannot get past the hunter, though the cow steps first."""
    return _shadows(seat)[hunter]


@cache
def _shadows(seat: int) -> dict[Cell, int]:
    shadows = dict.fromkeys(CELLS, 0)
    # Backwards from the goal, as a cow's fate follows from its fate one row on.
    for row in range(2, 8) if seat else range(6, 0, -1):
        cows = [(cell.bit, ahead(cell.bit, seat)) for cell in CELLS if cell.row == row]
        for hunter in CELLS:
            fatal = hunter.bit | around(hunter.bit)
            for step in neighbours(hunter):
                fatal |= shadows[step] & ~step.bit
            shadows[hunter] |= sum(bit for bit, steps in cows if not steps & ~fatal)
    return shadows
