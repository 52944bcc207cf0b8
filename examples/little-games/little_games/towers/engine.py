from dataclasses import dataclass, replace
from random import Random

from engines.protocol import CoopOutcome, Game, IllegalAction, Mode

BLOCKS = 7


@dataclass(frozen=True)
class Towers:
    # These are the widths of the blocks to come. Only the first is known, so a view has the others sorted.
    blocks: tuple[int, ...]
    # The width of the top of each tower.
    tops: tuple[int, ...]
    dropped: int
    players: int

    @property
    def player(self) -> int:
        return (BLOCKS - len(self.blocks)) % self.players

    @property
    def is_over(self) -> bool:
        return not self.blocks

    def legal_actions(self) -> list[str]:
        if self.is_over:
            return []
        return [f"build {tower}" for tower, top in enumerate(self.tops) if self.blocks[0] < top] or ["drop"]

    def action(self, text: str) -> str:
        if (action := " ".join(text.lower().split())) not in self.legal_actions():
            raise IllegalAction(
                f"A block must go on a wider block. Legal now: {', '.join(self.legal_actions())}."
            )
        return action

    def apply(self, action: str) -> "Towers":
        action, tops = self.action(action), list(self.tops)
        if action != "drop":
            tops[int(action[-1])] = self.blocks[0]
        return Towers(self.blocks[1:], tuple(tops), self.dropped + (action == "drop"), self.players)

    def __str__(self) -> str:
        blocks, tops = ("".join(map(str, widths)) for widths in (self.blocks, self.tops))
        return f"{blocks}/{tops}/{self.dropped}/{self.players}"


class TowersGame(Game[Towers]):
    name = "towers"
    title = "Towers"
    summary = "Take turns to put each block on a wider block. The team wins if no block is dropped."
    mode = Mode.COOP
    table_sizes = (2, 3)
    variants = ("tight",)
    unit = "blocks dropped"
    house = "little_games.towers.house"
    anchor = "snug"
    pages = "little_games.towers.pages"

    def setup(self, rng: Random, players: int, variant: str) -> Towers:
        ground = (BLOCKS + 1,) * (2 if variant == "tight" else 3)
        return Towers(tuple(rng.sample(range(1, BLOCKS + 1), BLOCKS)), ground, 0, players)

    def parse(self, text: str) -> Towers:
        blocks, tops, dropped, players = text.split("/")
        return Towers(tuple(map(int, blocks)), tuple(map(int, tops)), int(dropped), int(players))

    def view(self, state: Towers) -> Towers:
        return replace(state, blocks=(*state.blocks[:1], *sorted(state.blocks[1:])))

    def reshuffle(self, state: Towers, rng: Random) -> Towers:
        hidden = state.blocks[1:]
        return replace(state, blocks=(*state.blocks[:1], *rng.sample(hidden, len(hidden))))

    def outcome(self, state: Towers) -> CoopOutcome:
        return CoopOutcome(won=not state.dropped, left=state.dropped)

    def forfeit(self, seat: int) -> CoopOutcome:
        return CoopOutcome(won=False, left=BLOCKS)

    def picture(self, state: Towers) -> dict[str, object]:
        return {"next": list(state.blocks[:1]), "tops": list(state.tops), "dropped": state.dropped}


GAME = TowersGame()
