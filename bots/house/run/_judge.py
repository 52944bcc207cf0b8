"""What a position is worth to the master at the start of a turn. A scored cow is about a thousand.

The weights were fitted to the margins of its games against itself, and then rounded. They overlap, so
one of them means little without the others.
"""

from dataclasses import dataclass
from functools import cache, lru_cache

from engines.run import ROWS, Cell, Run, ahead, around, cells_of

from ._chase import shadow

SCORED = 1000
TO_ACT = 60

# A cow is worth its chance of getting across, which depends most on the cowboys.
COW_BY_HUNTERS = (220, 130, 140, 100, 40, 20)  # By the number of enemy cowboys.
COW_BY_SPARE_COWBOYS = (-90, -20, 150, 300, 310)  # From two cowboys fewer than the enemy to two more.
COW_PER_COW = 25  # The enemy cannot chase a whole herd at once.
ANY_COW = 120
COW_IN_HAND = 400
COW_BY_ROW = (170, 110, 20, 60, 60, 220, 240)  # Rows count from the side's own start row.
COW_BY_FILE = (10, 0, -70, -30, 0, -10)  # Files count from the middle.

# A cowboy matters only while there are cows to hunt or to escort.
COWBOY_BY_ROW = (10, -10, -180, -270, -320, -190, -130)
COWBOY_BY_FILE = (-10, 10, -10, 10, -50, -180)
HUNTER_BY_ROW = (-35, 0, 20, 50, 50, 20, -20)  # For each enemy cow.
ESCORT_BY_ROW = (25, 40, 85, 100, 95, 75, 40)  # For each cow of its own side.
COWBOY_IN_HAND = -210

RUNAWAY = 60  # A cow that no enemy cowboy can catch.
ANY_RUNAWAY = 150
ONE_HUNTER = 50  # A cow that at most one can catch.
ATTACKED = -80  # A cow beside an enemy cowboy.
STALKED = -40  # An unguarded cow within two steps of one.
STRAY = -10  # A cow that can be caught, more than two steps from any help.

# A cow has to move every turn, so a side needs somewhere safe to move one.
DEADLY_STEP = -40
SECOND_STEP = 30  # A cell that a cow reaches in two safe steps.
NO_SAFE_STEP = -70
NO_STEP = -250

# Corrections for the capture that the side to act is about to make.
COWBOY_TAKEN = 70  # For each cow in the game.
COW_TAKEN = -120

CORNERED = -130  # The side to act has a cow that it will lose if it stays, and if it steps.

_GOALS = (ROWS[7], ROWS[1])
_EVERYWHERE = sum(ROWS.values())
# A search meets the same few arrangements of cows, and of cowboys, in many combinations.
_REMEMBERED = 4096


@dataclass(slots=True)
class Herd:
    """One side's cows."""

    cells: int
    count: int  # With those in hand.
    steps: int
    can_wait: bool  # Whether its cow action need not be a step.
    value: int


@dataclass(slots=True)
class Posse:
    """One side's cowboys."""

    cells: int
    count: int  # With those in hand.
    reach: int = 0  # The cells that at least one of them touches.
    reach_twice: int = 0
    reach_thrice: int = 0
    range: int = 0
    shadow: int = 0  # The cells from which at least one of them can catch a cow.
    shadow_twice: int = 0
    value: int = 0
    hunting: int = 0  # Its value for each enemy cow.
    escorting: int = 0  # Its value for each cow of its own side.

    def outnumbers(self, other: "Posse") -> int:
        """The cells where it would have the last word in an exchange of captures."""
        return (
            self.reach & ~other.reach
            | self.reach_twice & ~other.reach_twice
            | self.reach_thrice & ~other.reach_thrice
        )


def judge(state: Run) -> int:
    """The value for the side to act, with its best capture counted as made."""
    us = state.player
    them = 1 - us
    cows, cowboys = state.bitboards(us)
    their_cows, their_cowboys = state.bitboards(them)
    cows_held, cowboys_held = state.hand(us)
    their_cows_held, their_cowboys_held = state.hand(them)
    herd, their_herd = herd_of(cows, cows_held, us), herd_of(their_cows, their_cows_held, them)
    posse, their_posse = (
        posse_of(cowboys, cowboys_held, us),
        posse_of(their_cowboys, their_cowboys_held, them),
    )
    ours, theirs = posse.outnumbers(their_posse), their_posse.outnumbers(posse)
    empty = ~(cows | cowboys | their_cows | their_cowboys)

    scores = state.scores
    value = TO_ACT + SCORED * (scores[us] - scores[them])
    value += prospects(us, herd, posse, their_herd, their_posse, theirs, empty)
    value -= prospects(them, their_herd, their_posse, herd, posse, ours, empty)

    prey, hunters = their_herd.count, their_posse.count
    if victims := ours & (their_cows | their_cowboys):
        if victims & their_cowboys:
            value += COWBOY_TAKEN * (herd.count + prey)
            hunters -= 1
        else:
            value += COW_TAKEN
            prey -= 1
    if (exposed := cows & theirs & ~_GOALS[us]) and not ahead(exposed, us) & empty & ~theirs:
        value += CORNERED
    return value + material(herd.count, posse.count, prey, hunters)


def prospects(
    seat: int, herd: Herd, posse: Posse, prey: Herd, hunters: Posse, danger: int, empty: int
) -> int:
    """How well one side's pieces stand. `danger` is the cells where the enemy wins an exchange."""
    value = herd.value + posse.value + posse.escorting * herd.count + posse.hunting * prey.count
    cows = herd.cells
    if not cows:
        return value
    if runaways := cows & ~hunters.shadow:
        value += ANY_RUNAWAY + RUNAWAY * runaways.bit_count()
    steps = herd.steps & empty
    safe_steps = steps & ~danger
    if not (safe_steps or herd.can_wait):
        value += NO_SAFE_STEP if steps else NO_STEP
    return (
        value
        + ONE_HUNTER * (cows & ~hunters.shadow_twice).bit_count()
        + ATTACKED * (cows & hunters.reach).bit_count()
        + STALKED * (cows & hunters.range & ~posse.reach).bit_count()
        + STRAY * (cows & hunters.shadow & ~posse.range).bit_count()
        + DEADLY_STEP * (herd.steps & danger).bit_count()
        + SECOND_STEP * (ahead(safe_steps, seat) & ~danger).bit_count()
    )


@cache
def material(cows: int, cowboys: int, their_cows: int, their_cowboys: int) -> int:
    return cows_worth(cows, cowboys, their_cowboys) - cows_worth(their_cows, their_cowboys, cowboys)


def cows_worth(cows: int, escorts: int, hunters: int) -> int:
    spare = max(-2, min(2, escorts - hunters))
    each = COW_BY_HUNTERS[hunters] + COW_BY_SPARE_COWBOYS[spare + 2] + COW_PER_COW * cows
    return ANY_COW + cows * each if cows else 0


@lru_cache(_REMEMBERED)
def herd_of(cows: int, held: int, seat: int) -> Herd:
    value = COW_IN_HAND * held
    for cell in cells_of(cows):
        row, file = place(cell, seat)
        value += COW_BY_ROW[row] + COW_BY_FILE[file]
    return Herd(cows, cows.bit_count() + held, ahead(cows, seat), bool(held or cows & _GOALS[seat]), value)


@lru_cache(_REMEMBERED)
def posse_of(cowboys: int, held: int, seat: int) -> Posse:
    posse = Posse(cowboys, cowboys.bit_count() + held)
    for cell in cells_of(cowboys):
        reach, cover, value, hunting, escorting = cowboy_on(cell, seat)
        posse.reach_thrice |= posse.reach_twice & reach
        posse.reach_twice |= posse.reach & reach
        posse.reach |= reach
        posse.shadow_twice |= posse.shadow & cover
        posse.shadow |= cover
        posse.value += value
        posse.hunting += hunting
        posse.escorting += escorting
    if held:
        # It can still be placed in front of any cow.
        posse.shadow = posse.shadow_twice = _EVERYWHERE
        posse.value += COWBOY_IN_HAND * held
        posse.hunting += HUNTER_BY_ROW[0] * held
        posse.escorting += ESCORT_BY_ROW[0] * held
    posse.range = around(posse.reach)
    return posse


@cache
def cowboy_on(cell: Cell, seat: int) -> tuple[int, int, int, int, int]:
    """One cowboy's part in a posse: its reach, its shadow, and its three values."""
    row, file = place(cell, seat)
    value = COWBOY_BY_ROW[row] + COWBOY_BY_FILE[file]
    return around(cell.bit), shadow(cell, 1 - seat), value, HUNTER_BY_ROW[row], ESCORT_BY_ROW[row]


def place(cell: Cell, seat: int) -> tuple[int, int]:
    """How far a cell is from the seat's start row, and from the middle file."""
    return 7 - cell.row if seat else cell.row - 1, abs(cell.column - 5)
