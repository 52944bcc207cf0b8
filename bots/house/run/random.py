from bots.api import Bot
from engines.run import Action, Run


class RandomBot(Bot):
    """Takes any legal action, each as likely as the next."""

    game = "run"

    def choose(self, state: Run) -> Action:
        return self.rng.choice(state.legal_actions())
