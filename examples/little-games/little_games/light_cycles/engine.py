"""Light cycles for four. It shows a free-for-all, and turns in which all move at once."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from random import Random
from typing import NamedTuple

from engines.protocol import Mode, RankedOutcome
from engines.simultaneous import SimultaneousGame, Turn

SIZE = 11
RIDERS = 4
# A cell is (x, y), and (0, 0) is at the top left.
Cell = tuple[int, int]
CELLS = frozenset((x, y) for x in range(SIZE) for y in range(SIZE))
STEPS = {"up": (0, -1), "right": (1, 0), "down": (0, 1), "left": (-1, 0)}


def step(cell: Cell, move: str) -> Cell:
    return cell[0] + STEPS[move][0], cell[1] + STEPS[move][1]


class Rider(NamedTuple):
    trail: tuple[Cell, ...]
    # It has met another rider in the last cell of its trail.
    has_crashed: bool = False

    @property
    def head(self) -> Cell:
        return self.trail[-1]

    def __str__(self) -> str:
        """As in `c4uur!`: the first cell, the first letter of each move, and `!` after a crash."""
        moves = (move for old, new in pairwise(self.trail) for move in STEPS if step(old, move) == new)
        return _cell_text(self.trail[0]) + "".join(move[0] for move in moves) + "!" * self.has_crashed


@dataclass(frozen=True)
class Grid:
    riders: tuple[Rider, ...]
    blocks: tuple[Cell, ...]

    @cached_property
    def free(self) -> frozenset[Cell]:
        return CELLS.difference(self.blocks, *(rider.trail for rider in self.riders))

    @cached_property
    def riding(self) -> tuple[int, ...]:
        """The seats that have not crashed, and are not boxed in."""
        return tuple(seat for seat in range(RIDERS) if self._exits(seat))

    def _exits(self, seat: int) -> list[str]:
        rider = self.riders[seat]
        return [] if rider.has_crashed else [move for move in STEPS if step(rider.head, move) in self.free]

    def choices(self, seat: int) -> list[str]:
        return self._exits(seat) if len(self.riding) > 1 else []

    def after(self, moves: Mapping[int, str]) -> "Grid":
        heads = {seat: step(self.riders[seat].head, move) for seat, move in moves.items()}
        riders = list(self.riders)
        for seat, head in heads.items():
            riders[seat] = Rider((*riders[seat].trail, head), list(heads.values()).count(head) > 1)
        return Grid(tuple(riders), self.blocks)

    def scores(self) -> tuple[int, ...]:
        """Each safe move is worth a point, and so is being the only rider left."""
        return tuple(
            len(rider.trail) - 1 - rider.has_crashed + (self.riding == (seat,))
            for seat, rider in enumerate(self.riders)
        )

    def __str__(self) -> str:
        return " ".join([*map(str, self.riders), *map(_cell_text, self.blocks)])


def _cell_text(cell: Cell) -> str:
    return f"{chr(ord('a') + cell[0])}{cell[1] + 1}"


def _parse_rider(text: str) -> Rider:
    if not (match := re.fullmatch(r"([a-z])([0-9]+)([urdl]*)(!?)", text)):
        raise ValueError(f"{text[:40]!r} is not a cell and its moves, such as c4uur.")
    trail = [(ord(match[1]) - ord("a"), int(match[2]) - 1)]
    for letter in match[3]:
        trail.append(step(trail[-1], next(move for move in STEPS if move[0] == letter)))
    if not CELLS.issuperset(trail):
        raise ValueError(f"{text[:40]!r} leaves the grid, which has {SIZE} cells each way.")
    return Rider(tuple(trail), bool(match[4]))


def _in_each_corner(cell: Cell) -> list[Cell]:
    """The cell is turned about the centre, so that no seat has a better start than another."""
    x, y = cell
    return [(x, y), (SIZE - 1 - y, x), (SIZE - 1 - x, SIZE - 1 - y), (y, SIZE - 1 - x)]


class LightCycles(SimultaneousGame[Grid]):
    name = "light_cycles"
    title = "Light Cycles"
    summary = "Four riders move at once, and each leaves a wall behind. Stay on the grid the longest."
    mode = Mode.FREE_FOR_ALL
    table_sizes = (RIDERS,)
    house = "little_games.light_cycles.house"
    anchor = "roomy"
    starter = "little_games.light_cycles.starter"
    pages = "little_games.light_cycles.pages"

    def seat_name(self, seat: int) -> str:
        return ("Red", "Blue", "Yellow", "Green")[seat]

    def start(self, rng: Random, players: int, variant: str) -> Grid:
        start = (rng.randint(1, 3), rng.randint(1, 3))
        corner = [(x, y) for x in range(SIZE // 2 + 1) for y in range(SIZE // 2) if (x, y) != start]
        blocks = sorted(block for cell in rng.sample(corner, 2) for block in _in_each_corner(cell))
        return Grid(tuple(Rider((cell,)) for cell in _in_each_corner(start)), tuple(blocks))

    def parse_position(self, text: str) -> Grid:
        parts = [_parse_rider(part) for part in text.split()]
        if len(parts) < RIDERS:
            raise ValueError(f"A position lists {RIDERS} riders, and then the blocks.")
        return Grid(tuple(parts[:RIDERS]), tuple(block.head for block in parts[RIDERS:]))

    def outcome(self, state: Turn[Grid]) -> RankedOutcome:
        return RankedOutcome(state.position.scores())

    def picture(self, state: Turn[Grid]) -> dict[str, object]:
        grid = state.position
        moves = {str(seat): move for seat, move in state.moves.items() if move}
        return {"grid": str(grid), "riding": list(grid.riding), "scores": list(grid.scores()), "moves": moves}


GAME = LightCycles()
