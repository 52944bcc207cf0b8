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
        boys = len(state.cowboys(seat)) + state.hand(seat).cowboys
        dist = 0
        for c in state.cows(seat):
            if seat == 0:
                dist += c.row
            else:
                dist += 7 - c.row
        risk = 0
        for c in state.cows(seat):
            for n in neighbours(c):
                if n in state.cowboys(1 - seat):
                    risk += 1
        return 20 * state.scores[seat] + 4 * cows + 2 * boys + dist - risk
