"""A first bot for Run. Try it with: arena play this_file.py house:random"""

from bots.api import Bot
from engines.run import Action, Run, neighbours


class MyBot(Bot):
    game = "run"

    def choose(self, state: Run) -> Action:
        """Called once for each action, so usually twice in a turn: for a cow and for a cowboy."""
        actions = state.legal_actions()
        # Shuffled, so that a tie goes to a random action. With self.rng, a game can be repeated.
        self.rng.shuffle(actions)
        # apply() gives the position after an action, and leaves `state` as it is.
        return max(actions, key=lambda action: self.judge(state.apply(action)))

    def judge(self, state: Run) -> float:
        """How good a position is for this bot. Making this wiser is the best way to start."""
        me, opponent = self.seat, 1 - self.seat
        return self.worth(state, me) - self.worth(state, opponent)

    def worth(self, state: Run, seat: int) -> float:
        # A cow that has scored is safe. The others may still be caught.
        cows = len(state.cows(seat)) + state.hand(seat).cows
        cowboys = len(state.cowboys(seat)) + state.hand(seat).cowboys
        progress = 0
        for cell in state.cows(seat):
            if seat == 0:
                progress += cell.row
            else:
                progress += 8 - cell.row
        return 10 * state.scores[seat] + 5 * cows + 3 * cowboys + progress
