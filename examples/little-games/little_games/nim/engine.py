from dataclasses import dataclass
from random import Random

from engines.protocol import DuelOutcome, Game, IllegalAction, Mode


@dataclass(frozen=True)
class Nim:
    stones: int
    player: int

    @property
    def is_over(self) -> bool:
        return self.stones == 0

    def legal_actions(self) -> list[str]:
        return [f"take {count}" for count in range(1, min(3, self.stones) + 1)]

    def action(self, text: str) -> str:
        if (action := " ".join(text.lower().split())) not in self.legal_actions():
            raise IllegalAction(f"Take one to three stones. Legal now: {', '.join(self.legal_actions())}.")
        return action

    def apply(self, action: str) -> "Nim":
        return Nim(self.stones - int(self.action(action)[-1]), 1 - self.player)

    def __str__(self) -> str:
        return f"{self.stones} {self.player}"


class NimGame(Game[Nim]):
    name = "nim"
    title = "Nim"
    summary = "Take one to three stones. Whoever takes the last one wins."
    mode = Mode.DUEL
    house = "little_games.nim.house"
    anchor = "random"
    starter = "little_games.nim.starter"
    pages = "little_games.nim.pages"
    analyst = "little_games.nim.analyst"

    def setup(self, rng: Random, players: int, variant: str) -> Nim:
        return Nim(rng.randrange(20, 40), 0)

    def parse(self, text: str) -> Nim:
        stones, player = map(int, text.split())
        if not 0 <= stones < 40:
            raise ValueError("There are at most 39 stones.")
        return Nim(stones, player)

    def outcome(self, state: Nim) -> DuelOutcome:
        return self.forfeit(state.player)  # The other player took the last stone.

    def forfeit(self, seat: int) -> DuelOutcome:
        return DuelOutcome((0, 1) if seat == 0 else (1, 0))

    def picture(self, state: Nim) -> dict[str, object]:
        return {"stones": state.stones}


GAME = NimGame()
