"""A first bot for Multi-Stacks. Press Test to try it.

On your own machine: arena play this_file.py this_file.py
"""

from bots.api import Bot
from engines.multistacks import Action, MultiStacks


class MyBot(Bot):
    game = "multistacks"

    def choose(self, state: MultiStacks) -> Action:
        """Returns your next action. In a turn you may draw, must play a card, may give, and then end."""
        actions = state.legal_actions()
        # Shuffle first, so that the bot picks at random between equally good actions.
        self.rng.shuffle(actions)
        return max(actions, key=lambda action: self.judge(state, action))

    def judge(self, state: MultiStacks, action: Action) -> float:
        """Says how good an action is: higher is better. Start by improving this method."""
        if action.kind == "play":
            # apply() returns the position after an action. It does not change `state`.
            after = state.apply(action)
            # Prefer a card that lets this bot play more cards afterwards.
            return 10 + len(after.playable(self.seat))
        # Ideas to try:
        # - Draw more cards, to have more choice. state.hand(self.seat) is your hand. It can hold 8 cards.
        # - Give a card that your partner can play: look at state.apply(action).playable(action.seat).
        # - There are only a few stacks, so open a new stack only when the team needs it.
        # Whatever you print() appears in the game's log.
        return {"end": 3, "open": 2, "draw": 1}.get(action.kind, 0)
