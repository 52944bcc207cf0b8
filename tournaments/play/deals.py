"""How a match begins. All of its luck comes from one secret, by one-way steps."""

import hmac
import secrets
from dataclasses import dataclass
from random import Random

from engines.protocol import Game, State


def new_secret() -> str:
    return secrets.token_hex(16)


def derive(secret: str, purpose: str) -> str:
    """Returns 128 bits that reveal nothing of `secret`, or of what else is derived from it."""
    return hmac.digest(secret.encode(), purpose.encode(), "sha256")[:16].hex()


def deal_rng(secret: str) -> Random:
    return Random(int(derive(secret, "deal"), 16))


def deal_number(secret: str) -> int:
    """Returns a public name for the deal, small enough for a spreadsheet to keep every digit."""
    return int(derive(secret, "number")[:12], 16)


@dataclass(frozen=True, slots=True)
class Deal:
    game: str
    # This is the text of the first position, including its hidden parts.
    setup: str
    # These actions are taken before the bots begin.
    opening: tuple[str, ...]
    seeds: tuple[int, ...]


def deal(
    game: Game[State], secret: str, players: int = 2, variant: str = "", with_opening: bool = True
) -> Deal:
    rng = deal_rng(secret)
    state = start = game.setup(rng, players, variant)
    opening = []
    for _ in range(game.opening_length if with_opening else 0):
        action = rng.choice(state.legal_actions())
        state = state.apply(action)
        if state.is_over:
            break
        opening.append(str(action))
    return Deal(game.name, str(start), tuple(opening), seat_seeds(secret, players))


def deal_from(game: Game[State], position: str, secret: str, players: int) -> Deal:
    """Whatever the position leaves hidden is drawn from the secret."""
    state = game.parse(position)
    if game.view(state) == state:
        state = game.reshuffle(state, deal_rng(secret))
    return Deal(game.name, str(state), (), seat_seeds(secret, players))


def seat_seeds(secret: str, players: int) -> tuple[int, ...]:
    # A seed has 52 bits, which JSON readers in any language keep exactly.
    return tuple(int(derive(secret, f"seat {seat}")[:13], 16) for seat in range(players))
