"""Turns positions and actions of Multi-Stacks into NumPy arrays, for machine learning.

The PettingZoo environment uses the same arrays, so a bot can compute what its network saw in training.
`ACTIONS` has the texts of all 527 actions, by number. `SECTIONS` names the parts of an observation, with
their shapes. The numbers and the layout never change.
"""

import numpy as np
from numpy.typing import NDArray

from engines.multistacks.actions import MOST_SEATS, MOST_STACKS, Action
from engines.multistacks.cards import CARDS, ROLES, SEATS, not_a_seat
from engines.multistacks.state import MultiStacks

__all__ = ["ACTIONS", "SECTIONS", "action_number", "legal_mask", "observe"]

# An action's number is its place here. Trained weights depend on it, so the order never changes.
ACTIONS: tuple[str, ...] = tuple(sorted(str(action) for action in Action._made))
_NUMBERS = {text: number for number, text in enumerate(ACTIONS)}

_PHASES = ("start", "draw", "play", "give", "over")

# An observation is these tables of zeros and ones, flattened and joined. Every table size has the same shape.
SECTIONS: dict[str, tuple[int, ...]] = {
    "hands": (MOST_SEATS, len(CARDS)),
    "tops": (MOST_STACKS, len(CARDS)),
    "pile": (len(CARDS),),
    "roles": (MOST_SEATS, len(ROLES)),
    "seats at the table": (MOST_SEATS,),
    "stacks allowed": (MOST_STACKS,),
    "my seat": (MOST_SEATS,),
    "seat to act": (MOST_SEATS,),
    "given": (MOST_SEATS,),
    "stuck": (MOST_SEATS,),
    "phase": (len(_PHASES),),
}


def action_number(action: str) -> int:
    """Returns the index in `ACTIONS` of an action, or of its exact text."""
    if action not in _NUMBERS:
        raise ValueError(f"{action!r} is not an action of Multi-Stacks.")
    return _NUMBERS[action]


def legal_mask(state: MultiStacks) -> NDArray[np.bool_]:
    """Returns an array with an entry for each action number, which is true if that action is legal."""
    mask = np.zeros(len(ACTIONS), dtype=np.bool_)
    mask[[_NUMBERS[action] for action in state.legal_actions()]] = True
    return mask


def observe(state: MultiStacks, seat: int | None = None) -> NDArray[np.float32]:
    """Returns the position as one vector of zeros and ones: the arrays of `SECTIONS`, flattened and joined.

    "My seat" is `seat`, by default the player who acts next. The vector has the same length for any number
    of players, and does not reveal the pile's order.
    """
    me = state.player if seat is None else seat
    if me not in SEATS[state.players]:
        raise not_a_seat(me, state.players)
    tables = {name: np.zeros(shape, dtype=np.float32) for name, shape in SECTIONS.items()}
    for holder, role in enumerate(state.roles):
        tables["hands"][holder, [card.number for card in state.hand(holder)]] = 1
        tables["roles"][holder, ROLES.index(role)] = 1
    for stack, top in enumerate(state.tops):
        tables["tops"][stack, top.number] = 1
    tables["pile"][[card.number for card in state.pile]] = 1
    tables["seats at the table"][: state.players] = 1
    tables["stacks allowed"][: state.max_stacks] = 1
    tables["my seat"][int(me)] = 1
    tables["seat to act"][state.player] = 1
    tables["given"][list(state.given)] = 1
    tables["stuck"][list(state.stuck)] = 1
    tables["phase"][_PHASES.index(state.phase)] = 1
    return np.concatenate([table.ravel() for table in tables.values()])
