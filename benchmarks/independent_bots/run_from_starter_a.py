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
        return self.worth(state, me) - self.worth(state, opponent)

    def worth(self, state: Run, seat: int) -> float:
        cows = len(state.cows(seat)) + state.hand(seat).cows
        cowboys = len(state.cowboys(seat)) + state.hand(seat).cowboys
        progress = 0
        for cell in state.cows(seat):
            if seat == 0:
                progress += cell.row - 1
            else:
                progress += 7 - cell.row
        danger = 0
        for cell in state.cows(seat) + state.cowboys(seat):
            for other in neighbours(cell):
                if other in state.cowboys(1 - seat):
                    danger += 1
        return 10 * state.scores[seat] + 5 * cows + 8 * cowboys + 0.5 * progress - 3 * danger
