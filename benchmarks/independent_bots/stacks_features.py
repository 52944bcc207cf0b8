import numpy as np

from bots.api import Bot

WEIGHTS = np.array([-1.0, 0.35, -0.8, -0.25, -2.0])


def features(position):
    seats = range(position.players)
    sizes = np.array([len(position.hand(s)) for s in seats])
    ranks = np.zeros(13)
    for s in seats:
        for card in position.hand(s):
            ranks[card.rank] += 1
    mobility = sum(min(2, len(position.playable(s))) for s in seats)
    return np.array([sizes.sum() + position.pile_size, mobility, len(position.tops), ranks.std(), len(position.stuck)])


class Linear(Bot):
    game = "multistacks"

    def choose(self, state):
        candidates = state.legal_actions()
        if "draw" in candidates:
            return "draw"
        table = np.stack([features(state.apply(c)) for c in candidates])
        return candidates[int(np.argmax(table @ WEIGHTS))]
