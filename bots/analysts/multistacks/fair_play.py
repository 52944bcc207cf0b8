"""A team that cannot see the order of the pile. It picks each turn as `house:master` does at a glance."""

from bots.analysts.multistacks.search import Search, can_play_out
from bots.house.multistacks._odds import log_odds
from bots.house.multistacks._options import options
from bots.house.multistacks._ring import MOST_STACKS
from bots.house.multistacks.master import chance
from engines.multistacks import Action, MultiStacks
from engines.multistacks.actions import DRAW

# Further on, the noise of its own play would drown the difference between two actions.
TURNS_AHEAD = 6
RUNS_OF_CARDS = 12
TURNS_WITH_GIFTS = 2
ENDING_NODES = 6_000
NODES_A_TURN = 150  # Choosing a turn takes about as long as this many nodes of the search.


def choices(state: MultiStacks) -> list[Action]:
    """The actions that it thinks of, its favourite first."""
    actions = state.legal_actions()
    if state.phase == "start":
        return sorted(actions, key=lambda start: -log_odds(state.apply(start)))
    firsts = [turn[0] for turn in _turns(state, 60, 5)]
    return list(dict.fromkeys([DRAW] * (DRAW in actions) + firsts)) or actions


def _turns(state: MultiStacks, runs: int, with_gifts: int) -> list[tuple[Action, ...]]:
    """Ways to finish the turn, best first. Those that leave cards out of all reach come last."""
    turns = options(state.view(), runs, with_gifts)
    sound = next((turn for turn in turns if turn.after.won or can_play_out(turn.after)), None)
    return [turn.line for turn in sorted(turns, key=lambda turn: turn is not sound)]


class FairPlay:
    """Remembers its choices, since piles share their first cards. `nodes` counts its work."""

    def __init__(self) -> None:
        self.nodes = 0
        self._plans: dict[MultiStacks, tuple[Action, ...]] = {}
        self._endings: dict[MultiStacks, bool | None] = {}

    def chance(self, state: MultiStacks, first: Action) -> float:
        """Plays `first` and some turns more with this pile. Gives the result, or the chance of a win then."""
        state = state.apply(first)
        # A turn that goes on is finished first, so that all actions are followed equally far.
        for _ in range(TURNS_AHEAD + (first.kind not in ("start", "end"))):
            state = _ready_to_play(state)
            if state.is_over or not state.pile_size:
                break
            for action in self._plan(state.view()):
                state = state.apply(action)
        if not state.pile_size or state.is_over:
            winnable = self._ending(state)
            if winnable is not None:
                return float(winnable)
        if not can_play_out(state):
            return 0.0
        # With stacks to spare, good play wins nearly every deal that it has not lost yet.
        return 1.0 if state.max_stacks > MOST_STACKS else chance(log_odds(state))

    def _plan(self, view: MultiStacks) -> tuple[Action, ...]:
        if view not in self._plans:
            self.nodes += NODES_A_TURN
            self._plans[view] = _turns(view, RUNS_OF_CARDS, TURNS_WITH_GIFTS)[0]
        return self._plans[view]

    def _ending(self, state: MultiStacks) -> bool | None:
        if state not in self._endings:
            solution = Search(state).solve(state, ENDING_NODES)
            self.nodes += solution.nodes
            self._endings[state] = solution.winnable
        return self._endings[state]


def _ready_to_play(state: MultiStacks) -> MultiStacks:
    """After the next player who can play has drawn a full hand, or at the end of the game."""
    while (actions := state.legal_actions()) and actions[-1].kind in ("draw", "stuck"):
        state = state.apply(actions[-1])
    return state
