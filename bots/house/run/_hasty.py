"""The champion on a smaller budget, for the marks of the rating scale."""

from engines.run import Action, Run

from .champion import Champion


class HastyChampion(Champion):
    """A bundle may hold only one bot that nothing extends, so import this only to extend it."""

    nodes: int

    def choose(self, state: Run) -> Action:
        actions = sorted(state.legal_actions())
        self.rng.shuffle(actions)
        return self.search.best_action(state, actions, self.nodes)
