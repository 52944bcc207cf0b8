"""Goes over a game: proves what it can, estimates the rest, and holds each action against the best."""

from collections.abc import Sequence
from typing import NamedTuple

from bots.analysts.findings import Analysis, Judgement, Mistake
from bots.analysts.run._judge import Judge
from bots.analysts.run._search import Search
from bots.analysts.run._solver import Solver
from bots.analysts.run._terms import COW, cows_left, expected_result, fitted
from engines.compiled import IS_COMPILED
from engines.run import Run


class Budget(NamedTuple):
    """In positions searched, for one position of the game."""

    estimate: int
    proof: int


USUAL = Budget(35_000, 1_000_000) if IS_COMPILED else Budget(2_000, 200_000)
# Each proof that fails leaves this share of its budget to the earlier positions, down to a glance.
_AFTER_FAILURE, _GLANCE = 0.6, 500
# An estimate that loses less than this may be the analyst's own error.
SMALLEST_MISTAKE = 0.25
_LINE_LENGTH = 7
# Only a proof is given as certain.
_SUREST_ESTIMATE = 0.99


def analyse(states: Sequence[Run], actions: Sequence[str], budget: Budget = USUAL) -> Analysis:
    analyst = RunAnalyst(budget)
    first = analyst.judge_all(states, actions)
    positions = [*map(analyst.review, states, actions, first, first[1:]), first[-1]]
    mistakes = []
    for index, (state, played) in enumerate(zip(states, actions, strict=False)):
        before, after = positions[index : index + 2]
        loss = round(_sign(state) * (before.value - after.value), 3)
        if before.best != played and loss >= SMALLEST_MISTAKE:
            line = analyst.line(state.apply(before.best))
            mistakes.append(Mistake(index, state.player, played, before.best, loss, line))
    return Analysis(tuple(positions[:-1]), tuple(mistakes))


def _sign(state: Run) -> int:
    """Turns a value for seat 0 into one for the side to act, and back."""
    return -1 if state.player else 1


def _estimated(value: float, best: str) -> Judgement:
    return Judgement(round(max(-_SUREST_ESTIMATE, min(_SUREST_ESTIMATE, value)), 3), False, best)


class RunAnalyst:
    def __init__(self, budget: Budget = USUAL) -> None:
        weights, self._spread = fitted()
        self.budget, self.search, self.solver = budget, Search(Judge(weights)), Solver(Judge(weights))

    def estimate(self, state: Run, nodes: int) -> Judgement:
        margin, best = self.search.estimate(state, nodes)
        value = _sign(state) * expected_result(margin / COW, cows_left(state), self._spread)
        return _estimated(value, str(best))

    def prove(self, state: Run, nodes: int, preferred: str = "") -> Judgement | None:
        """`preferred` is given as the best action if the proof shows that it is as good as any."""
        result = self.solver.solve(state, nodes)
        if result is None:
            return None
        if state.is_over:
            return Judgement(_sign(state) * result, True, "")
        preferred = preferred or self.search.estimate(state, _GLANCE)[1]
        return Judgement(_sign(state) * result, True, str(self.solver.action_for(state, result, preferred)))

    def judge(self, state: Run, nodes: int) -> Judgement:
        return self.prove(state, nodes // 4) or self.estimate(state, nodes)

    def judge_all(self, states: Sequence[Run], actions: Sequence[str]) -> list[Judgement]:
        """From the end back, as what is found in one position helps in the one before."""
        nodes = self.budget.proof
        found = [self.prove(states[-1], nodes) or self.estimate(states[-1], self.budget.estimate)]
        for state, played in zip(states[-2::-1], reversed(actions), strict=True):
            if found[-1].exact and found[-1].value == _sign(state):
                found.append(Judgement(_sign(state), True, played))
            elif proved := self.prove(state, nodes, played):
                found.append(proved)
            else:
                nodes = max(_GLANCE, int(nodes * _AFTER_FAILURE))
                found.append(self.estimate(state, self.budget.estimate))
        return found[::-1]

    def review(self, state: Run, played: str, before: Judgement, after: Judgement) -> Judgement:
        """A second look at a position whose action seems to be a mistake."""
        sign = _sign(state)
        if before.exact:
            return (
                Judgement(before.value, True, played)
                if after.exact and after.value == before.value
                else before
            )
        if before.best == played or sign * (before.value - after.value) < SMALLEST_MISTAKE / 2:
            return before
        # The action played was searched one step further on, so its rival must be too.
        rival = self.judge(state.apply(before.best), self.budget.estimate)
        if sign * rival.value <= sign * after.value:
            return _estimated(after.value, played)
        return _estimated(rival.value, before.best)

    def line(self, state: Run) -> tuple[str, ...]:
        actions: list[str] = []
        while len(actions) < _LINE_LENGTH and not state.is_over:
            actions.append(self.judge(state, self.budget.estimate // 10).best)
            state = state.apply(actions[-1])
        return tuple(actions)
