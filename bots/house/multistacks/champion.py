from bots.api import Bot
from engines.multistacks import Action, MultiStacks, solve

from ._judge import judge
from ._turns import Turn, good_turns

CANDIDATES = 4
SAMPLES = 3
TURNS_AHEAD = 2
FIRST_IMPRESSION = 0.3
SOLVER_NODES = 10_000
# While the pile lasts, a win without a draw is rare, and easy to find if it is there.
EARLY_SOLVER_NODES = 500


class Champion(Bot):
    """Tries its best turns on sampled piles, through its partners' replies, and solves the ending exactly."""

    game = "multistacks"

    def __init__(self) -> None:
        self.plan: dict[MultiStacks, Action] = {}

    def choose(self, state: MultiStacks) -> Action:
        actions = state.legal_actions()
        if len(actions) == 1:
            return actions[0]
        if state not in self.plan:
            solution = solve(state, EARLY_SOLVER_NODES if state.pile_size else SOLVER_NODES)
            if solution.winnable:
                self.adopt(state, solution.line)
            elif state.phase == "start":
                return max(actions, key=lambda start: judge(state.apply(start)))
            elif "draw" in actions:
                return state.action("draw")
            else:
                self.adopt(state, self.best_turn(state).line)
        return self.plan[state]

    def adopt(self, state: MultiStacks, line: tuple[Action, ...]) -> None:
        """Kept by position, so that a plan lapses by itself when a partner does something else."""
        for action in line:
            self.plan[state] = action
            state = state.apply(action)

    def best_turn(self, state: MultiStacks) -> Turn:
        turns = good_turns(state, positions=60, with_gifts=CANDIDATES)[:CANDIDATES]
        if len(turns) == 1:
            return turns[0]
        # Every candidate meets the same piles, so that luck does not pick the winner.
        samples = [state.sample(self.rng) for _ in range(SAMPLES if state.pile_size else 1)]

        def prospects(turn: Turn) -> float:
            futures = [future(sample, turn.line) for sample in samples]
            return FIRST_IMPRESSION * turn.value + sum(futures) / len(futures)

        return max(turns, key=prospects)


def future(state: MultiStacks, line: tuple[Action, ...]) -> float:
    """How things stand a few turns after this line, if everyone draws all they can and then plays well."""
    for action in line:
        state = state.apply(action)
    for _ in range(TURNS_AHEAD):
        while "draw" in state.legal_actions():
            state = state.apply("draw")
        if state.is_over:
            break
        turns = good_turns(state, positions=12, with_gifts=1)
        state = turns[0].after if turns else state.apply("stuck")
    return judge(state)
