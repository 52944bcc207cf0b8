"""How a match begins. All of its luck comes from one secret, by one-way steps.

The secret has 128 bits, and is drawn after the versions were uploaded. So no bot can prepare for a deal.
"""

import hmac
import secrets
from dataclasses import dataclass, field
from random import Random

from bots.errors import UserError
from engines.protocol import Game, State

_TRIED_ACTIONS = 200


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
    # The referee plays a faulted seat of a free-for-all from this secret, which no seat learns.
    stand_in: str = field(default="", compare=False)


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
    return Deal(
        game.name, str(start), tuple(opening), seat_seeds(secret, players), derive(secret, "stand-in")
    )


def deal_from(game: Game[State], position: str, secret: str, players: int) -> Deal:
    """Whatever the position leaves hidden is drawn from the secret."""
    state = filled_in(game, game.parse(position), deal_rng(secret))
    return Deal(game.name, str(state), (), seat_seeds(secret, players), derive(secret, "stand-in"))


def require_playing_on(game: Game[State]) -> None:
    if not game.can_play_on:
        raise UserError(
            f"You cannot play on from a replay of {game.title}, because its hidden information cannot be "
            "dealt again. Start a new game instead."
        )


def position_to_play_on(game: Game[State], state: State) -> str:
    """Returns what the seat to act knew, so that a match from there draws the rest afresh."""
    require_playing_on(game)
    return str(game.view_for(state, state.player))


def filled_in(game: Game[State], state: State, rng: Random) -> State:
    """Makes a whole state of the view of the seat that is to act. A whole state stays as it is."""
    is_view = game.view_for(state, state.player) == state
    return game.reshuffle_for(state, state.player, rng) if is_view else state


def require_playable_from(game: Game[State], state: State) -> None:
    """Raises `ValueError` for a view that cannot be made whole. Only playing on shows that, for any game."""
    if not game.has_private_views or state.is_over:
        return
    rng = Random(0)
    try:
        state = filled_in(game, state, rng)
        for _ in range(_TRIED_ACTIONS):
            if state.is_over:
                game.outcome(state)
                return
            state = state.apply(rng.choice(game.view_for(state, state.player).legal_actions()))
    except Exception:
        own_view = ", or the view of the player whose turn it is" if game.can_play_on else ""
        raise ValueError(
            f"The position hides information that the game needs. Give the whole position{own_view}."
        ) from None


def stand_in_action(secret: str, state: State, index: int) -> str:
    """Returns the random action that the referee takes, at this index, for a seat that has faulted."""
    return Random(derive(secret, f"action {index}")).choice(state.legal_actions())


def seat_seeds(secret: str, players: int) -> tuple[int, ...]:
    # A seed has 52 bits, which JSON readers in any language keep exactly.
    return tuple(int(derive(secret, f"seat {seat}")[:13], 16) for seat in range(players))
