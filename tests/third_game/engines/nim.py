"""The smallest engine."""

from dataclasses import dataclass

from engines.protocol import DuelOutcome, Game, IllegalAction, Mode


@dataclass(frozen=True)
class Nim:
    stones: int
    player: int

    @property
    def is_over(self):
        return self.stones == 0

    def legal_actions(self):
        return [f"take {count}" for count in range(1, min(3, self.stones) + 1)]

    def action(self, text):
        if (action := " ".join(text.lower().split())) not in self.legal_actions():
            raise IllegalAction(f"Take one to three stones. Legal now: {', '.join(self.legal_actions())}.")
        return action

    def apply(self, action):
        return Nim(self.stones - int(self.action(action)[-1]), 1 - self.player)

    def __str__(self):
        return f"{self.stones} {self.player}"


class NimGame(Game):
    name = "nim"
    title = "Nim"
    summary = "Take one to three stones. Whoever takes the last one wins."
    mode = Mode.DUEL
    anchor = "random"

    def setup(self, rng, players, variant):
        return Nim(rng.randrange(20, 40), 0)

    def parse(self, text):
        return Nim(*map(int, text.split()))

    def outcome(self, state):
        return self.forfeit(state.player)

    def forfeit(self, seat):
        return DuelOutcome((seat, 1 - seat))

    def picture(self, state):
        return {"stones": state.stones}


GAME = NimGame()
