from collections.abc import Iterable, Set

from little_games.light_cycles.engine import STEPS, Cell, step


def neighbours(cells: Iterable[Cell], free: Set[Cell]) -> set[Cell]:
    return {near for cell in cells for move in STEPS if (near := step(cell, move)) in free}


def territory(head: Cell, rivals: Set[Cell], free: Set[Cell]) -> int:
    """Counts the free cells that a rider at `head` reaches before any of the riders at `rivals`."""
    mine, count, left = {head}, 0, set(free) - rivals - {head}
    while mine:
        rivals = neighbours(rivals, left)
        left -= rivals
        mine = neighbours(mine, left)
        left -= mine
        count += len(mine)
    return count
