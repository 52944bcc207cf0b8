"""A first bot for a game from OpenSpiel. Press Test to try it.

On your own machine: arena play this_file.py house:random
"""

from bots.api import Bot
from engines.spiel import Observation, Position


class MyBot(Bot):
    game = "GAME"

    def choose(self, state: Position | Observation) -> str:
        """Returns your next action. Whatever you print() appears in the game's log."""
        actions = state.legal_actions()
        # Shuffle first, so that the bot picks at random between equally good actions.
        self.rng.shuffle(actions)
        if isinstance(state, Observation):
            # This game hides something, so you cannot look ahead. state.observation is what you can see.
            return actions[0]
        # apply() returns the position after an action. It does not change `state`.
        return max(actions, key=lambda action: self.judge(state.apply(action)))

    def judge(self, state: Position) -> float:
        """Says how good a position is for this bot: higher is better. Start by improving this method."""
        # Most games score 0 until the end, so this only finds an action that wins at once. Ideas to try:
        # - Read the board in state.observation, which is text, or in state.array, which is numbers.
        # - Look at the opponent's replies too.
        # - Play random games from here. state.spiel() gives OpenSpiel's own state, which is faster.
        return state.scores[self.seat]
