"""Weakens any bot by a chosen amount, to make the marks of the rating scale."""

from random import Random

from engines.run import Action, Run


class Slips:
    """Put before a bot among a class's bases, it makes a share of that bot's actions random."""

    rng: Random
    slip_chance: float

    def choose(self, state: Run) -> Action:
        if self.rng.random() < self.slip_chance:
            # Sorted, so that the choice does not depend on the order in which the engine lists actions.
            return self.rng.choice(sorted(state.legal_actions()))
        action: Action = super().choose(state)  # type: ignore[misc]
        return action
