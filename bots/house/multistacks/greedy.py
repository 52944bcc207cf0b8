from bots.api import Bot
from engines.multistacks import Action, MultiStacks

PREFERENCE = ("start", "play", "end", "open", "draw", "stuck", "give")


class Greedy(Bot):
    """Plays whatever fits, opens a stack or draws only when it must, and never gives a card."""

    game = "multistacks"

    def choose(self, state: MultiStacks) -> Action:
        actions = sorted(state.legal_actions())
        self.rng.shuffle(actions)
        return min(actions, key=lambda action: PREFERENCE.index(action.kind))
