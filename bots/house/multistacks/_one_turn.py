# Ratings are measured against the bots built on this, so their play must never change.
"""What the marks and the strangers share: the champion's judge, with no look at the partners' replies."""

from bots.api import Bot
from engines.multistacks import HAND_LIMIT, Action, MultiStacks, solve

from ._judge import judge
from ._turns import Turn, good_turns


class OneTurnBot(Bot):
    """Searches only its own turn. A subclass sets how hard, and may add a taste of its own."""

    game = "multistacks"

    positions = 20  # Runs of cards tried in a turn.
    with_gifts = 1  # How many of the best runs are also tried with gifts.
    solver_nodes = 0  # For each turn once the pile is empty.
    full_hand = HAND_LIMIT  # It draws past this only when it has no play.
    whim = 0.0  # The most that chance adds to the value of a turn.

    def __init__(self) -> None:
        self.plan: dict[MultiStacks, Action] = {}

    def choose(self, state: MultiStacks) -> Action:
        actions = state.legal_actions()
        if len(actions) == 1:
            return actions[0]
        if state not in self.plan:
            if state.phase == "start":
                return max(actions, key=lambda start: judge(state.apply(start)))
            if "draw" in actions and len(state.hand(state.player)) < self.full_hand:
                return state.action("draw")
            self.adopt(state, self.winning_line(state) or self.best_turn(state).line)
        return self.plan[state]

    def adopt(self, state: MultiStacks, line: tuple[Action, ...]) -> None:
        """Kept by position, so that a plan lapses by itself when a partner does something else."""
        for action in line:
            self.plan[state] = action
            state = state.apply(action)

    def winning_line(self, state: MultiStacks) -> tuple[Action, ...]:
        return solve(state, self.solver_nodes).line if self.solver_nodes and not state.pile_size else ()

    def best_turn(self, state: MultiStacks) -> Turn:
        return max(good_turns(state, self.positions, self.with_gifts), key=self.liking)

    def liking(self, turn: Turn) -> float:
        return turn.value + self.taste(turn) + self.whim * self.rng.random()

    def taste(self, turn: Turn) -> float:
        """What this bot adds to the judge's value of a turn."""
        return 0.0


def count(turn: Turn, kind: str) -> int:
    """How many of the turn's actions are of this kind."""
    return sum([action.kind == kind for action in turn.line])
