"""A first bot for a game from OpenSpiel. Try it with: arena play this_file.py house:random"""

from bots.api import Bot
from engines.spiel import Observation, Position


class MyBot(Bot):
    game = "GAME"

    def choose(self, state: Position | Observation) -> str:
        """Called once for each action. Whatever you print() appears in the game's log."""
        actions = state.legal_actions()
        # Shuffled, so that a tie goes to a random action. With self.rng, a game can be repeated.
        self.rng.shuffle(actions)
        if isinstance(state, Observation):
            # The game has secrets, so a bot cannot look ahead. Print state.observation, and choose by it.
            return actions[0]
        # apply() gives the position after an action, and leaves `state` as it is.
        return max(actions, key=lambda action: self.judge(state.apply(action)))

    def judge(self, state: Position) -> float:
        """How good a position is for this bot. Making this wiser is the best way to start."""
        # Most games score 0 until the end, so this only finds an action that wins at once. Ideas to try:
        # - Read the board in state.observation, which is text, or in state.array, which is numbers.
        # - Look at the opponent's replies too.
        # - Play random games from here. state.spiel() gives OpenSpiel's own state, which is faster.
        return state.scores[self.seat]
