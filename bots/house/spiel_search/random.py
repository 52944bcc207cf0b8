from bots.api import Bot
from engines.spiel import Observation, Position


class RandomBot(Bot):
    """Takes any legal action, each as likely as the next."""

    game = "GAME"

    def choose(self, state: Position | Observation) -> str:
        return self.rng.choice(state.legal_actions())
