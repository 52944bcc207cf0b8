from bots.api import Bot
from engines.run import distance

ROW_BONUS = [0, 0, 1, 1, 2, 4, 6, 9]


def worth(state, seat):
    hand = state.hand(seat)
    cows = len(state.cows(seat)) + hand.cows
    cowboys = len(state.cowboys(seat)) + hand.cowboys
    return 10 * state.scores[seat] + 6 * cows + 12 * cowboys + runners(state, seat)


def runners(state, seat):
    bonus = 0
    for cow in state.cows(seat):
        row = cow.row if seat == 0 else 8 - cow.row
        nearest = min((distance(cow, hunter) for hunter in state.cowboys(1 - seat)), default=9)
        bonus += ROW_BONUS[row] * (0.5 if nearest > 7 - row else 0.2)
    return bonus


def is_capture(state, action):
    return action.target is not None and state.piece_at(action.target) is not None


class Mine(Bot):
    game = "run"

    def choose(self, state):
        actions = state.legal_actions()
        self.rng.shuffle(actions)
        actions.sort(key=lambda action: -self.judge(state.apply(action)))
        del actions[6 if self.time_left > 1 else 2:]
        return max(actions, key=lambda action: self.search(state.apply(action), actions_left=2))

    def search(self, state, actions_left):
        if state.is_over or actions_left == 0:
            return self.judge(state)
        actions = state.legal_actions()
        if state.player == self.seat:
            return max(self.search(state.apply(action), actions_left - 1) for action in actions)
        captures = [state.apply(action) for action in actions if is_capture(state, action)]
        return min(self.judge(result) for result in [state, *captures])

    def judge(self, state):
        return worth(state, self.seat) - worth(state, 1 - self.seat)
