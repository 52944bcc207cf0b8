from bots.api import Bot
from engines.run import Action, Run, around

from ._search import Search

NODES = 1000

SCORED = 100
COW = 55
COWBOY = 130
RUNAWAY = 25  # A cow that has passed every enemy cowboy.
ROOM = 2  # A cell that a cowboy controls.
THREAT = 12  # An unguarded piece under attack, with time to save it.
ALL_BUT_TAKEN = 0.9  # The share of such a piece that is lost when there is no time.


class Champion(Bot):
    """Alpha-beta search that also sees threats, guards, and cows that have slipped past the enemy."""

    game = "run"

    def __init__(self) -> None:
        self.search = Search(judge)

    def choose(self, state: Run) -> Action:
        actions = state.legal_actions()
        self.rng.shuffle(actions)
        return self.search.best_action(state, actions, NODES)


def judge(state: Run) -> float:
    # The side whose cowboy acts next has the first shot.
    first = 1 - state.player if state.phase in ("cow", "cow*") else state.player
    cows, cowboys = state.bitboards(first)
    their_cows, their_cowboys = state.bitboards(1 - first)
    reach, their_reach = around(cowboys), around(their_cowboys)

    value = worth(state, first, cows, cowboys, their_cowboys)
    value -= worth(state, 1 - first, their_cows, their_cowboys, cowboys)
    unguarded = reach & ~their_reach
    if unguarded & their_cowboys:
        value += ALL_BUT_TAKEN * COWBOY
    elif unguarded & their_cows:
        value += ALL_BUT_TAKEN * COW
    value -= THREAT * (their_reach & ~reach & (cows | cowboys)).bit_count()
    value += ROOM * (reach.bit_count() - their_reach.bit_count())
    return value if first == state.player else -value


def worth(state: Run, seat: int, cows: int, cowboys: int, hunters: int) -> float:
    hand = state.hand(seat)
    runaways = cows & beyond(hunters, seat) if not state.hand(1 - seat).cowboys else 0
    return (
        SCORED * state.scores[seat]
        + COW * (cows.bit_count() + hand.cows)
        + COWBOY * (cowboys.bit_count() + hand.cowboys)
        + RUNAWAY * runaways.bit_count()
    )


def beyond(hunters: int, seat: int) -> int:
    """Roughly, the cells nearer to the seat's goal than any of the hunters."""
    return (hunters & -hunters) - 1 if seat else -1 << hunters.bit_length()
