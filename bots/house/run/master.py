from bots.api import Bot
from engines.run import Action, Run

from ._lookahead import Lookahead


class Master(Bot):
    """Searches whole turns, and knows which exchanges it wins and which cows can still be caught."""

    game = "run"
    nodes = 5000  # For a turn, not an action.

    def __init__(self) -> None:
        self.lookahead = Lookahead(self.rng)
        self.plan: dict[Run, Action] = {}

    def choose(self, state: Run) -> Action:
        if state in self.plan:
            return self.plan.pop(state)
        turn = self.lookahead.best_turn(state, self.nodes)
        if turn.first is None:
            return turn.last
        self.plan = {state.apply(turn.first): turn.last}
        return turn.first
