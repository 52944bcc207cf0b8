"""What the arena needs to know about Multi-Stacks."""

from collections.abc import Sequence
from random import Random

from engines.multistacks import _postmortem
from engines.multistacks.cards import (
    CARDS,
    DEALT,
    HAND_LIMIT,
    TABLE_SIZES,
    roles_in_use,
    stack_limit,
    standard_stacks,
    variant_of,
)
from engines.multistacks.state import MultiStacks
from engines.protocol import CoopOutcome, Game, Mode, Table


class MultiStacksGame(Game[MultiStacks]):
    name = "multistacks"
    title = "Multi-Stacks"
    summary = "Empty every hand together. The hands lie open; only the order of the pile is hidden."
    mode = Mode.COOP
    table_sizes = TABLE_SIZES
    variants = ("hard",)
    limits = {
        Table(players, variant_of(players, stacks)): stacks
        for players in TABLE_SIZES
        for stacks in range(standard_stacks(players), 0, -1)
    }
    limited = "stack"
    house = "bots.house.multistacks"
    starter = "bots.starters.multistacks"
    pages = "arena.games.multistacks"
    analyst = "bots.analysts.multistacks"
    anchor = "planner"
    unit = "cards left"

    def setup(self, rng: Random, players: int, variant: str) -> MultiStacks:
        deck, roles = list(CARDS), list(roles_in_use(players))
        rng.shuffle(deck)
        rng.shuffle(roles)
        return MultiStacks.deal(players, deck, roles, stacks=stack_limit(players, variant))

    def parse(self, text: str) -> MultiStacks:
        return MultiStacks.parse(text)

    def outcome(self, state: MultiStacks) -> CoopOutcome:
        return CoopOutcome(state.won, state.cards_left)

    def forfeit(self, seat: int) -> CoopOutcome:
        return CoopOutcome(won=False, left=len(CARDS))

    def picture(self, state: MultiStacks) -> dict[str, object]:
        return {
            "hands": [[str(card) for card in state.hand(seat)] for seat in range(state.players)],
            "stacks": [str(top) for top in state.tops],
            "max_stacks": state.max_stacks,
            "pile": state.pile_size,
            "roles": list(state.roles),
            "spare": state.spare,
            "stuck": list(state.stuck),
            "phase": state.phase,
            "hard": state.hard,
        }

    def players_in(self, state: MultiStacks) -> int:
        return state.players

    def view(self, state: MultiStacks) -> MultiStacks:
        return state.view()

    def reshuffle(self, state: MultiStacks, rng: Random) -> MultiStacks:
        return state.sample(rng)

    def swing(self, state: MultiStacks) -> float:
        if state.is_over:
            return 1.0 if state.won else -1.0
        played = 1 - (state.cards_left + state.pile_size) / (len(CARDS) - 1)
        crowding = max(0, state.cards_left / state.players - DEALT) / (HAND_LIMIT - DEALT)
        return 0.8 * played - 0.3 * crowding - 0.6 * len(state.stuck) / state.players

    def winnable(self, states: Sequence[MultiStacks]) -> list[bool | None]:
        return _postmortem.winnable(states)
