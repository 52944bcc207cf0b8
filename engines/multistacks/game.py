"""What the arena needs to know about Multi-Stacks."""

from collections.abc import Sequence
from random import Random

from engines.multistacks import _postmortem
from engines.multistacks.cards import (
    CARDS,
    DEALT,
    HAND_LIMIT,
    TABLE_SIZES,
    fits,
    roles_in_use,
    stack_limit,
    standard_stacks,
    variant_of,
)
from engines.multistacks.state import MultiStacks
from engines.protocol import CoopOutcome, Game, Mode, Table

_SUITS = {"S": "♠", "H": "♥", "D": "♦", "C": "♣"}


class MultiStacksGame(Game[MultiStacks]):
    name = "multistacks"
    title = "Multi-Stacks"
    summary = "Work as a team to play all your cards. Everyone sees every hand, but not the pile's order."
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

    def action_in_words(self, action: str) -> str:
        """The board counts players and stacks from 1, and an action's text counts them from 0."""
        match action.split():
            case ["start", seat] if seat.isdecimal():
                return f"let {self.seat_name(int(seat))} begin"
            case ["play", card, stack] if stack.isdecimal():
                return f"play {_face(card)} on stack {int(stack) + 1}"
            case ["open", card]:
                return f"open a stack with {_face(card)}"
            case ["give", card, seat] if seat.isdecimal():
                return f"give {_face(card)} to {self.seat_name(int(seat))}"
        return {"draw": "draw a card", "end": "end the turn", "stuck": "be stuck"}.get(action, action)

    def effect_in_words(self, state: MultiStacks, action: str) -> str:
        match action.split():
            case ["play" | "open", card, *_] if card.startswith("J"):
                return "moves the roles"
            case ["give", card, seat]:
                for top in state.tops:
                    if fits(card, top, state.roles[int(seat)]):
                        return f"fits on {_face(top)} with that player's role"
        return ""

    def left_in_words(self, count: int) -> str:
        if count == len(CARDS):  # Only a forfeit leaves the whole deck.
            return f"all {count} cards counted as not played"
        return f"{count} {'card' if count == 1 else 'cards'} still in hand"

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


def _face(card: str) -> str:
    """Writes a card as the board shows it: "10♥" for TH."""
    return card[:-1].replace("T", "10") + _SUITS.get(card[-1], card[-1])
