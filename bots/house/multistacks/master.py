from math import sqrt

from bots.api import Bot
from engines.multistacks import Action, MultiStacks, solve

from ._odds import LOST, WON, log_odds
from ._options import options
from ._sweep import Sweep
from ._turns import Turn

# Successive halving: how many candidates are left in each round, and how many new piles they meet.
ROUNDS = ((8, 2), (4, 3), (2, 5))
HOPELESS = 1.5  # A turn this far below the best, at a glance, is no candidate.
TURNS_AHEAD = 2
FIRST_IMPRESSION = 0.2

SOLVER_NODES = 4_000
QUICK_SOLVER_NODES = 200
FEW_CARDS = 16  # With more than this in the hands, a quick solve settles nothing.
SWEEP_POSITIONS = 30_000


class Master(Bot):
    """Counts the endings still open, races its best turns on sampled piles, and searches long endings."""

    game = "multistacks"

    def __init__(self) -> None:
        self.plan: dict[MultiStacks, Action] = {}
        self.sweep_positions = SWEEP_POSITIONS

    def choose(self, state: MultiStacks) -> Action:
        actions = state.legal_actions()
        if len(actions) == 1:
            return actions[0]
        if state not in self.plan:
            if line := self.winning_line(state):
                self.adopt(state, line)
            elif state.phase == "start":
                return max(actions, key=lambda start: log_odds(state.apply(start)))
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

    def winning_line(self, state: MultiStacks) -> tuple[Action, ...]:
        if state.pile_size:
            return solve(state, QUICK_SOLVER_NODES).line if state.cards_left <= FEW_CARDS else ()
        solution = solve(state, SOLVER_NODES)
        if solution.winnable is not None:
            return solution.line
        line = Sweep(state).run(self.sweep_positions)
        if not line:
            self.sweep_positions //= 3  # So that a lost ending cannot use up the clock.
        return line

    def best_turn(self, state: MultiStacks) -> Turn:
        turns = options(state, positions=60, with_gifts=5)
        turns = [turn for turn in turns if turn.value > turns[0].value - HOPELESS]
        totals = dict.fromkeys(turns, 0.0)
        for candidates, piles in ROUNDS if state.pile_size else ROUNDS[:1]:
            turns = turns[:candidates]
            if len(turns) == 1:
                break
            for _ in range(piles if state.pile_size else 1):
                # Every candidate meets the same piles, so that luck does not pick the winner.
                sample = state.sample(self.rng)
                for turn in turns:
                    totals[turn] += FIRST_IMPRESSION * chance(turn.value) + chance(future(sample, turn.line))
            turns.sort(key=lambda turn: -totals[turn])
        return turns[0]


def chance(value: float) -> float:
    """Close to the logistic curve, but without `exp`, whose last digit differs between machines."""
    return (1 + value / sqrt(4 + value * value)) / 2


def future(state: MultiStacks, line: tuple[Action, ...]) -> float:
    """The log-odds a few turns after this line, if everyone draws all they can and then plays well."""
    for action in line:
        state = state.apply(action)
    for _ in range(TURNS_AHEAD):
        state = ready_to_play(state)
        if state.is_over:
            break
        if not state.pile_size and state.cards_left <= FEW_CARDS:
            winnable = solve(state, QUICK_SOLVER_NODES).winnable
            if winnable is not None:
                return WON if winnable else LOST
        state = options(state, positions=8, with_gifts=1)[0].after
    return log_odds(state)


def ready_to_play(state: MultiStacks) -> MultiStacks:
    """The position once the next player who can play has drawn a full hand, or the game is lost."""
    while forced := [action for action in state.legal_actions() if action.kind in ("draw", "stuck")]:
        state = state.apply(forced[0])
    return state
