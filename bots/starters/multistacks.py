"""A first bot for Multi-Stacks. Try it with: arena play this_file.py this_file.py"""

from bots.api import Bot
from engines.multistacks import Action, MultiStacks


class MyBot(Bot):
    game = "multistacks"

    def choose(self, state: MultiStacks) -> Action:
        """Called once for each action. A turn is: draw some cards, play at least one, give some, end."""
        actions = state.legal_actions()
        # Shuffled, so that a tie goes to a random action. With self.rng, a game can be repeated.
        self.rng.shuffle(actions)
        return max(actions, key=lambda action: self.judge(state, action))

    def judge(self, state: MultiStacks, action: Action) -> float:
        """How much this bot likes an action. Making this wiser is the best way to start."""
        if action.kind == "play":
            # apply() gives the position after an action, and leaves `state` as it is.
            after = state.apply(action)
            # Best of all is a card that lets this bot play another.
            return 10 + len(after.playable(self.seat))
        # Ideas to try:
        # - Drawing early gives longer runs: state.hand(self.seat) is the hand, and it may hold 8.
        # - A gift helps if its receiver can play it: look at state.apply(action).playable(action.seat).
        # - Stacks are few. Save the opening of one for when the team needs it.
        # Whatever you print() appears in the game's log.
        return {"end": 3, "open": 2, "draw": 1}.get(action.kind, 0)
