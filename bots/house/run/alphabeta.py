from bots.api import Bot
from engines.run import ROWS, Action, Run

from ._search import Search

NODES = 700
FAR_HALF = (ROWS[5] | ROWS[6] | ROWS[7], ROWS[3] | ROWS[2] | ROWS[1])


class AlphaBeta(Bot):
    """Looks a few actions ahead with alpha-beta search, and counts the pieces."""

    game = "run"

    def __init__(self) -> None:
        self.search = Search(judge)

    def choose(self, state: Run) -> Action:
        actions = state.legal_actions()
        self.rng.shuffle(actions)
        return self.search.best_action(state, actions, NODES)


def judge(state: Run) -> float:
    return worth(state, state.player) - worth(state, 1 - state.player)


def worth(state: Run, seat: int) -> int:
    cows, cowboys = state.bitboards(seat)
    hand = state.hand(seat)
    return (
        100 * state.scores[seat]
        + 60 * (cows.bit_count() + hand.cows)
        + 90 * (cowboys.bit_count() + hand.cowboys)
        + 10 * (cows & FAR_HALF[seat]).bit_count()
    )
