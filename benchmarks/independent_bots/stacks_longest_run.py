from bots.api import Bot


def longest(state, seat, budget):
    if budget == 0 or state.is_over or state.player != seat:
        return 0
    plays = [a for a in state.legal_actions() if a.kind == "play"]
    return max((1 + longest(state.apply(a), seat, budget - 1) for a in plays), default=0)


class Chains(Bot):
    game = "multistacks"

    def choose(self, state):
        by_kind = {}
        for a in state.legal_actions():
            by_kind.setdefault(a.kind, []).append(a)
        if "draw" in by_kind and len(state.hand(self.seat)) < 6:
            return by_kind["draw"][0]
        if "play" in by_kind:
            return max(by_kind["play"], key=lambda a: longest(state.apply(a), self.seat, 3))
        for gift in by_kind.get("give", []):
            if not state.playable(gift.seat) and state.apply(gift).playable(gift.seat):
                return gift
        for kind in ("end", "draw", "open", "start", "stuck", "give"):
            if kind in by_kind:
                return by_kind[kind][0]
