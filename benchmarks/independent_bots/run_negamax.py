import time

from bots.api import Bot
from engines.run import ROWS, around


class OutOfTime(Exception):
    pass


def material(pos, side):
    cows, boys = pos.bitboards(side)
    enemy = pos.bitboards(1 - side)[1]
    advance = sum((cows & ROWS[r]).bit_count() * (r if side == 0 else 8 - r) for r in range(1, 8))
    hanging = ((cows | boys) & around(enemy)).bit_count()
    return 90 * pos.scores[side] + 40 * (boys.bit_count() + pos.hand(side).cowboys) + 3 * advance - 11 * hanging


class Deepener(Bot):
    game = "run"

    def __init__(self):
        self.table = {}

    def negamax(self, pos, depth, lo, hi):
        if time.process_time() > self.stop_at:
            raise OutOfTime
        if pos.is_over or not depth:
            return material(pos, pos.player) - material(pos, 1 - pos.player)
        hint = self.table.get(pos)
        for act in sorted(pos.legal_actions(), key=lambda m: m != hint):
            nxt = pos.apply(act)
            if nxt.player == pos.player:
                got = self.negamax(nxt, depth - 1, lo, hi)
            else:
                got = -self.negamax(nxt, depth - 1, -hi, -lo)
            if got > lo:
                lo = got
                self.table[pos] = act
                if lo >= hi:
                    break
        return lo

    def choose(self, state):
        self.stop_at = time.process_time() + min(0.03, self.time_left / 40)
        self.table.clear()
        try:
            for depth in range(1, 20):
                self.negamax(state, depth, -10**6, 10**6)
        except OutOfTime:
            pass
        return self.table.get(state) or state.legal_actions()[0]
