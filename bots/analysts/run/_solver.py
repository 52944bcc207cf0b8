"""Proves who wins an ending. Nothing here is a guess: the judge only says what to try first."""

from bots.analysts.run import _judge
from bots.analysts.run._judge import Judge
from engines.run import Action
from engines.run.state import Run

_MOST_REMEMBERED = 500_000
_MOST_ACTIONS = 64
_TRIED = -1_000_000
# No proof of an ending is this long.
_DEEPEST = 200


class Solver:
    """A result is -1, 0 or 1, from the side of the player to act."""

    def __init__(self, judge: Judge) -> None:
        self.judge = judge
        # The least and the most that a position is proved to give, as `3 * (least + 1) + most + 1`.
        self.proved: dict[Run, int] = {}
        # By ply and an action's place in its list, the judge's margin after it.
        self.promise = [0 for _ in range(_DEEPEST * _MOST_ACTIONS)]
        self.nodes = 0
        self.last_node = 0

    def solve(self, state: Run, nodes: int) -> int | None:
        """None if that many positions do not settle it."""
        if len(self.proved) > _MOST_REMEMBERED:
            self.proved.clear()
        self.last_node = self.nodes + nodes
        # The likelier proof comes first, as it may make the other needless.
        if self.judge.margin(state) > 0:
            result = 1 if self.reaches(state, 1, 0) else 0 if self.reaches(state, 0, 0) else -1
        else:
            result = -1 if not self.reaches(state, 0, 0) else 1 if self.reaches(state, 1, 0) else 0
        return None if self.nodes > self.last_node else result

    def action_for(self, state: Run, result: int, preferred: str) -> Action:
        """An action that is proved to give the result that `solve` has just found."""
        for action in [state.action(preferred), *state.legal_actions()]:
            after = state.apply(action)
            bounds = self.bounds(after)
            if (bounds // 3 - 1 if after._player == state._player else 1 - bounds % 3) >= result:
                return action
        raise ValueError(f"No action is proved to give {result} in {state}.")

    def bounds(self, state: Run) -> int:
        lead = _judge.lead(state)
        least = lead - _judge.herd(state._their_cows, state._their_hand)
        most = lead + _judge.herd(state._cows, state._hand)
        by_counting = 3 * ((least >= 0) + (least > 0)) + (most >= 0) + (most > 0)
        return by_counting if by_counting % 4 == 0 else self.proved.get(state, by_counting)

    def reaches(self, state: Run, goal: int, ply: int) -> bool:
        """Whether the result is `goal` or better. Once the nodes have run out, the answer means nothing."""
        bounds = self.bounds(state)
        least, most = bounds // 3 - 1, bounds % 3 - 1
        if least >= goal or most < goal:
            return least >= goal
        if ply == _DEEPEST:
            self.last_node = -1
            return False
        is_reached = self.any_action_reaches(state, goal, ply)
        if self.nodes <= self.last_node:
            self.proved[state] = 3 * (goal + 1) + most + 1 if is_reached else 3 * (least + 1) + goal
        return is_reached

    def any_action_reaches(self, state: Run, goal: int, ply: int) -> bool:
        actions: list[Action] = state.legal_actions()
        first, end = _MOST_ACTIONS * ply, _MOST_ACTIONS * ply + len(actions)
        self.nodes += len(actions)
        for at in range(first, end):
            after = state.apply(actions[at - first])
            margin = self.judge.margin(after)
            self.promise[at] = margin if after._player == state._player else -margin
        for _ in range(len(actions)):
            if self.nodes > self.last_node:
                break
            best = first
            for at in range(first + 1, end):
                if self.promise[at] > self.promise[best]:
                    best = at
            self.promise[best] = _TRIED
            after = state.apply(actions[best - first])
            if after._player == state._player:
                if self.reaches(after, goal, ply + 1):
                    return True
            elif not self.reaches(after, 1 - goal, ply + 1):
                return True
        return False
