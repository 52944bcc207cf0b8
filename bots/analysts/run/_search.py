"""Estimates a position: principal variation search, deepest along the actions that have done well."""

from typing import cast

from bots.analysts.run._judge import Judge
from engines.run import Action
from engines.run import state as rules
from engines.run.state import Run

_INFINITY = 100_000
_DEEPEST = 60
_MOST_ACTIONS = 64
_MOST_REMEMBERED = 300_000
# How far the margin is expected to move, at most, with each action that is still to be searched.
_DRIFT = 180
# Off the main line, only so many actions are tried, and three more for each further depth.
_TRIES = 7
_CAPTURE = 1 << 50


class Entry:
    """What is known of a position."""

    __slots__ = ("at_least", "at_most", "best", "depth")

    def __init__(self) -> None:
        self.depth = 0
        self.at_least = -_INFINITY
        self.at_most = _INFINITY
        self.best: Action | None = None


class Search:
    """Depth counts actions, not turns. Every margin is from the side of the player to act."""

    def __init__(self, judge: Judge) -> None:
        self.judge = judge
        self.table: dict[Run, Entry] = {}
        # By seat and the action's serial number, when it last did well: what works in one position often
        # works in the next.
        self.record = [0 for _ in range(1024)]
        # By ply and an action's place in its list, how soon to try it.
        self.urgency = [0 for _ in range(_DEEPEST * _MOST_ACTIONS)]
        self.nodes = 0
        self.last_node = 0

    def estimate(self, state: Run, nodes: int) -> tuple[int, Action]:
        """The margin and the best action, from about that many positions. The game must not be over."""
        if len(self.table) > _MOST_REMEMBERED:
            self.table.clear()
        self.last_node = self.nodes + _MOST_ACTIONS + nodes
        margin = self.best_of(state, 1, -_INFINITY, _INFINITY, 0)
        for depth in range(2, _DEEPEST):
            deeper = self.best_of(state, depth, -_INFINITY, _INFINITY, 0)
            if self.nodes > self.last_node:
                break
            margin = deeper
        entry = self.table[state]
        return margin, cast(Action, entry.best)

    def value_after(self, state: Run, after: Run, depth: int, alpha: int, beta: int, ply: int) -> int:
        # One side acts twice in a row, so the sign flips only when the player does.
        if after._player == state._player:
            return self.value(after, depth, alpha, beta, ply + 1)
        return -self.value(after, depth, -beta, -alpha, ply + 1)

    def value(self, state: Run, depth: int, alpha: int, beta: int, ply: int) -> int:
        self.nodes += 1
        guess = self.judge.margin(state)
        if depth <= 0 or state._phase == rules._OVER:
            return guess
        if beta == alpha + 1 and (guess - _DRIFT * depth >= beta or guess + _DRIFT * (depth + 2) <= alpha):
            return guess
        if depth == 1:
            return self.best_guess(state, beta, ply)
        return self.best_of(state, depth, alpha, beta, ply)

    def best_guess(self, state: Run, beta: int, ply: int) -> int:
        """The last action of a line. Judging these is quicker than remembering them."""
        actions = state.legal_actions()
        self.rank(state, actions, None, ply)
        best = -_INFINITY
        for _ in range(min(len(actions), _TRIES)):
            action = self.take_next(actions, ply)
            best = max(best, self.value_after(state, state.apply(action), 0, 0, 0, ply))
            if best >= beta:
                self.record[512 * state._player + action._serial] = self.nodes
                break
        return best

    def best_of(self, state: Run, depth: int, alpha: int, beta: int, ply: int) -> int:
        """Once the nodes have run out, the answer means nothing."""
        is_main_line = beta > alpha + 1
        entry = self.table.get(state)
        if entry is None:
            entry = Entry()
            self.table[state] = entry
        elif entry.depth >= depth and not is_main_line:
            if entry.at_least >= beta:
                return entry.at_least
            if entry.at_most <= alpha:
                return entry.at_most

        actions = state.legal_actions()
        self.rank(state, actions, entry.best, ply)
        floor = alpha
        best = -_INFINITY
        for tried in range(len(actions) if is_main_line else min(len(actions), _TRIES + 3 * (depth - 1))):
            action = self.take_next(actions, ply)
            after = state.apply(action)
            if tried and depth > 1:
                # Most actions are worse than the first, and showing only that is cheap.
                skipped = (tried >= 2) + (tried >= 6 and depth > 3) + (depth > 6 and not is_main_line)
                value = self.value_after(state, after, depth - 1 - skipped, alpha, alpha + 1, ply)
                if value > alpha and skipped:
                    value = self.value_after(state, after, depth - 1, alpha, alpha + 1, ply)
                if alpha < value < beta:
                    value = self.value_after(state, after, depth - 1, alpha, beta, ply)
            else:
                value = self.value_after(state, after, depth - 1, alpha, beta, ply)
            if self.nodes > self.last_node:
                return 0
            best = max(best, value)
            if value > alpha:
                alpha = value
                entry.best = action
                self.record[512 * state._player + action._serial] = self.nodes
                if value >= beta:
                    break
        entry.depth = depth
        entry.at_least = best if best > floor else -_INFINITY
        entry.at_most = best if best < beta else _INFINITY
        return best

    def rank(self, state: Run, actions: list[Action], known_best: Action | None, ply: int) -> None:
        for place in range(len(actions)):
            action = actions[place]
            urgency = self.record[512 * state._player + action._serial]
            if action is known_best:
                urgency += 4 * _CAPTURE
            elif action._flips & state._their_cowboys:
                urgency += 2 * _CAPTURE
            elif action._flips & state._their_cows:
                urgency += _CAPTURE
            self.urgency[_MOST_ACTIONS * ply + place] = urgency

    def take_next(self, actions: list[Action], ply: int) -> Action:
        first = most = _MOST_ACTIONS * ply
        for at in range(first + 1, first + len(actions)):
            if self.urgency[at] > self.urgency[most]:
                most = at
        self.urgency[most] = -1
        return actions[most - first]
