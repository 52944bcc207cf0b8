from bots.api import Bot
from engines.multistacks import Action, MultiStacks


class MyBot(Bot):
    game = "multistacks"

    def choose(self, state: MultiStacks) -> Action:
        actions = state.legal_actions()
        self.rng.shuffle(actions)
        return max(actions, key=lambda action: self.judge(state, action))

    def judge(self, state: MultiStacks, action: Action) -> float:
        if action.kind == "play":
            after = state.apply(action)
            following = (self.seat + 1) % state.players
            blocked = 4 if after.hand(following) and not after.playable(following) else 0
            return 10 + len(after.playable(self.seat)) - blocked
        if action.kind == "draw" and len(state.hand(self.seat)) < 7:
            return 50
        if action.kind == "give":
            gained = len(state.apply(action).playable(action.seat)) - len(state.playable(action.seat))
            return 3.5 * gained - 0.1 * len(state.hand(action.seat))
        if action.kind == "open":
            gaps = [abs(action.card.rank - top.rank) for top in state.tops]
            return min(gaps, default=6) / 10
        return {"end": 3, "open": 2, "draw": 1}.get(action.kind, 0)
