from bots.api import Bot
from engines.run import distance, neighbours


class Rancher(Bot):
    game = "run"

    def is_safe(self, state, cell):
        for n in neighbours(cell):
            if state.piece_at(n) == (1 - self.seat, "cowboy"):
                return False
        return True

    def choose(self, state):
        moves = state.legal_actions()
        for m in moves:
            if m.kind == "score":
                return m
        captures = [m for m in moves if m.kind == "move" and state.piece_at(m.target)]
        if len(captures) > 0:
            captures.sort(key=lambda m: state.piece_at(m.target)[1])
            return captures[-1]
        safe = [m for m in moves if m.target and self.is_safe(state, m.target)]
        if not safe:
            return moves[0]
        cow_moves = [m for m in safe if m.piece == "cow"]
        if cow_moves:
            direction = 1 if self.seat == 0 else -1
            return max(cow_moves, key=lambda m: direction * m.target.row)
        prey = state.cows(1 - self.seat)
        if prey:
            return min(safe, key=lambda m: min(distance(m.target, c) for c in prey))
        return self.rng.choice(safe)
