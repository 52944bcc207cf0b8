from bots.api import Bot
from engines.multistacks import Action, MultiStacks


class RandomBot(Bot):
    """Takes any legal action, each as likely as the next."""

    game = "multistacks"

    def choose(self, state: MultiStacks) -> Action:
        return self.rng.choice(state.legal_actions())
