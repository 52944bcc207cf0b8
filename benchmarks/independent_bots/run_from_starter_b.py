from bots.api import Bot
from engines.run import Action, Run, neighbours


class MyBot(Bot):
    game = "run"

    def choose(self, state: Run) -> Action:
        actions = state.legal_actions()
        self.rng.shuffle(actions)
        return max(actions, key=lambda action: self.judge(state.apply(action)))

    def judge(self, state: Run) -> float:
        me, opponent = self.seat, 1 - self.seat
        return self.worth(state, me) - self.worth(state, opponent) - 4 * self.threatened(state)

    def threatened(self, state: Run) -> int:
        reach = {near for enemy in state.cowboys(1 - self.seat) for near in neighbours(enemy)}
        return len(reach.intersection(state.cows(self.seat))) + 2 * len(reach.intersection(state.cowboys(self.seat)))

    def worth(self, state: Run, seat: int) -> float:
        cows = len(state.cows(seat)) + state.hand(seat).cows
        cowboys = len(state.cowboys(seat)) + state.hand(seat).cowboys
        home = 1 if seat == 0 else 7
        rows = sum(abs(cow.row - home) ** 1.5 for cow in state.cows(seat))
        return 10 * state.scores[seat] + 5 * cows + 7 * cowboys + rows / 4
