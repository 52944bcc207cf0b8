"""A whole position: everything that has happened, and the seed of the dice that are still to come."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from random import Random
from typing import Any, Self

import pyspiel

from engines.spiel import _senses
from engines.spiel._actions import Choices, numbers_by_text
from engines.spiel._packing import pack, unpack
from engines.spiel.catalogue import has_chance, is_simultaneous, load

# A match ends here, as it stands. Some games would let two bots go on for ever.
MOST_MOVES = 5000
_LONGEST_PLAIN_TEXT = 200
_SEED_BITS = 128
_TEXT = re.compile(
    r"(?:start|packed:(?P<packed>\S+)|(?P<plain>[0-9 ]+))"
    r"(?P<unknown>(?: \?)*)(?: seed:(?P<seed>[0-9a-f]{1,32}))?"
)


@dataclass(frozen=True)
class Position(Choices):
    """It prints as OpenSpiel's action numbers, a ? for each hidden choice, and any seed: `4 0 ? seed:9f`."""

    name: str
    """OpenSpiel's name for the game."""

    moves: tuple[int, ...] = ()
    """OpenSpiel's history: the numbers of the actions and of the dice so far."""

    # In a simultaneous turn, the first seats have made these choices. A view holds None for each.
    _chosen: tuple[int | None, ...] = ()
    # A view has no seed, and neither has a game without chance.
    _seed: int | None = None

    @cached_property
    def _state(self) -> pyspiel.State:
        """Nothing may change this state, since positions share it. Only an unpickled position replays."""
        game = load(self.name)
        state, moves = game.new_initial_state(), iter(self.moves)
        for move in moves:
            if state.is_simultaneous_node():
                state.apply_actions([move, *(next(moves) for _ in range(1, game.num_players()))])
            else:
                state.apply_action(move)
        return state

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {} if self.is_over else numbers_by_text(self._state, self.player)

    @property
    def is_over(self) -> bool:
        return len(self.moves) >= MOST_MOVES or bool(self._state.is_terminal())

    @property
    def player(self) -> int:
        """The seat to act."""
        # OpenSpiel's player is negative in a simultaneous turn, and at the end.
        return max(int(self._state.current_player()), len(self._chosen))

    @property
    def scores(self) -> list[float]:
        """OpenSpiel's returns so far, by seat. Most games have 0 until the end."""
        return list(self._state.returns())

    @property
    def observation(self) -> str:
        """OpenSpiel's text of what the seat to act sees."""
        return _senses.observation(self.name, self._state, self.player)

    @property
    def array(self) -> _senses.Array | None:
        """What the seat to act sees, as a NumPy array. It is None if the game has no array."""
        return _senses.array(self.name, self._state, self.player)

    @property
    def last_turn(self) -> list[str]:
        """In a game of simultaneous moves, what each seat did in the latest turn that was finished."""
        if not is_simultaneous(game := load(self.name)):
            return []
        latest = reversed(self._state.full_history())
        turn = list(islice((move for move in latest if move.player >= 0), game.num_players()))
        return [self._state.action_to_string(move.player, move.action) for move in reversed(turn)]

    def spiel(self) -> pyspiel.State:
        """A new copy of OpenSpiel's own state. In a simultaneous turn, no seat has chosen yet."""
        return self._state.clone()

    def apply(self, action: str) -> Self:
        """The position after that action. A view makes up what it hides, the same way each time."""
        number = self.number_of(action)
        if None in self._chosen or (self._seed is None and has_chance(load(self.name))):
            return self.reshuffled(Random(0)).apply(action)
        if self._state.is_simultaneous_node() and self.player + 1 < load(self.name).num_players():
            return self._with(self._state, _chosen=(*self._chosen, number))
        state = self.spiel()
        if state.is_simultaneous_node():
            state.apply_actions([*self._chosen, number])
        else:
            state.apply_action(number)
        return self._rolled(state, (*self.moves, *self._chosen, number))

    def reshuffled(self, rng: Random) -> Self:
        """This position with new future dice, and random choices for the seats that have moved unseen."""
        chosen = tuple(rng.choice(self._state.legal_actions(seat)) for seat in range(len(self._chosen)))
        return self._with(self._state, _chosen=chosen, _seed=_new_seed(self.name, rng))

    def _concealed(self) -> Self:
        return self._with(self._state, _chosen=(None,) * len(self._chosen), _seed=None)

    def _rolled(self, state: pyspiel.State, moves: tuple[int | None, ...]) -> Self:
        """Takes over the state that those moves have led to, and throws any dice that are due."""
        while state.is_chance_node():
            outcomes, odds = zip(*state.chance_outcomes(), strict=True)
            # Random hashes a text with SHA-512, so the throws so far tell nothing of the next.
            moves += tuple(Random(f"{self._seed} {len(moves)}").choices(outcomes, odds))
            state.apply_action(moves[-1])
        return self._with(state, moves=moves, _chosen=())

    def _with(self, state: pyspiel.State, **changes: Any) -> Self:
        position = replace(self, **changes)
        vars(position)["_state"] = state
        return position

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.name, self.moves, self._chosen, self._seed)

    def __str__(self) -> str:
        text = " ".join(str(move) for move in (*self.moves, *self._chosen) if move is not None) or "start"
        if len(text) > _LONGEST_PLAIN_TEXT:
            text = f"packed:{pack(text.encode())}"
        return (
            text + " ?" * self._chosen.count(None) + ("" if self._seed is None else f" seed:{self._seed:x}")
        )


def _new_seed(name: str, rng: Random) -> int | None:
    return rng.getrandbits(_SEED_BITS) if has_chance(load(name)) else None


def first_position(name: str, rng: Random) -> Position:
    return Position(name, _seed=_new_seed(name, rng))._rolled(load(name).new_initial_state(), ())


def parse_position(name: str, text: str) -> Position:
    game = load(name)
    if not (parts := _TEXT.fullmatch(" ".join(text.split()))):
        raise ValueError("Write a position as start, or as OpenSpiel's action numbers, such as 3 0 4.")
    numbers = unpack(parts["packed"]).decode() if parts["packed"] else parts["plain"] or ""
    state, chosen = _checked_replay(game, map(int, numbers.split()))
    seed = int(parts["seed"], 16) if parts["seed"] and has_chance(game) else None
    if seed is None and state.is_chance_node():
        raise ValueError(
            "A card must be dealt or a die rolled next. Add its number, or a seed such as seed:1f."
        )
    position = Position(name, _seed=seed)._rolled(state, tuple(state.history()))
    unknown = parts["unknown"].count("?")
    room = game.num_players() - 1 if state.is_simultaneous_node() and not (chosen or position.is_over) else 0
    if unknown > room:
        raise ValueError("A ? stands only for a choice in a simultaneous turn that is not finished.")
    return position._with(state, _chosen=(*chosen, *[None] * unknown))


def _checked_replay(game: pyspiel.Game, numbers: Iterable[int]) -> tuple[pyspiel.State, list[int]]:
    """Also returns the choices of an unfinished turn. OpenSpiel may abort at an illegal action."""
    state, chosen = game.new_initial_state(), list[int]()
    for index, number in enumerate(numbers):
        if state.is_terminal() or (index - len(chosen) >= MOST_MOVES and not state.is_chance_node()):
            raise ValueError(f"The game is over after the first {index} numbers. Remove the rest.")
        is_joint = state.is_simultaneous_node()
        if number not in (state.legal_actions(len(chosen)) if is_joint else state.legal_actions()):
            raise ValueError(
                f"The action {number}, at place {index + 1} in the list, is not legal at that point."
            )
        if not is_joint:
            state.apply_action(number)
        elif len(chosen := [*chosen, number]) == game.num_players():
            state.apply_actions(chosen)
            chosen = []
    return state, chosen
