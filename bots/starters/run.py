"""A first bot for Run. Press Test to try it.

On your own machine: arena play this_file.py house:random
"""

from bots.api import Bot
from engines.run import Action, Run


class MyBot(Bot):
    game = "run"

    def choose(self, state: Run) -> Action:
        """Returns your next action. A turn usually has two actions: one for a cow, one for a cowboy."""
        actions = state.legal_actions()
        # Shuffle first, so that the bot picks at random between equally good actions.
        self.rng.shuffle(actions)
        # apply() returns the position after an action. It does not change `state`.
        return max(actions, key=lambda action: self.judge(state.apply(action)))

    def judge(self, state: Run) -> float:
        """Says how good a position is for this bot: higher is better. Start by improving this method."""
        me, opponent = self.seat, 1 - self.seat
        return self.worth(state, me) - self.worth(state, opponent)

    def worth(self, state: Run, seat: int) -> float:
        # Count the cows on the board and in hand. They may still be captured, so a scored cow counts more.
        cows = len(state.cows(seat)) + state.hand(seat).cows
        # Ideas to try:
        # - Count the cowboys too: state.cowboys(seat) and state.hand(seat).cowboys.
        # - Reward progress: each cell has a .row. White (seat 0) moves towards row 7, Brown towards row 1.
        # - Avoid enemy cowboys: engines.run.neighbours(cell) gives the cells next to a cell.
        # Whatever you print() appears in the game's log.
        return 10 * state.scores[seat] + 5 * cows
