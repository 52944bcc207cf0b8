"""Plays thousands of games of Run at once, in NumPy.

Each field is an array with one entry for each game. Nothing here branches on a single game: a
condition becomes a factor of 0 or 1, which is several times quicker than `numpy.where`.
"""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engines.protocol import IllegalAction
from engines.run import encoding
from engines.run.actions import Action
from engines.run.board import BOARD, START_ROWS
from engines.run.notation import Phase
from engines.run.state import Run, _restore

__all__ = ["Batch"]

Bits = NDArray[np.uint64]
Small = NDArray[np.uint8]
Flags = NDArray[np.bool_]
_Field = TypeVar("_Field", Bits, Small)

# A game's legal actions are a few bitboards, its lanes. First comes one for each direction of a step, with
# the cells that can take it. Then come the cells that can score, be removed, or be placed on.
_STEPS = (1, 6, 7, -1, -6, -7)
_SCORE, _REMOVE, _PLACE_COW, _PLACE_COWBOY = range(6, 10)
_LANES = 10
# In the lane of removals, two bits off the board stand for the hand.
_HAND_BIT = {"cow": 45, "cowboy": 46}

# The phase is a set of flags. The opening is one action of either kind.
_COW_DUE, _COWBOY_DUE, _PLACED, _OPENING = 1, 2, 4, 8
_NEW = _COW_DUE | _COWBOY_DUE
_PHASE_CODES: dict[Phase, int] = {
    "opening": _NEW | _OPENING,
    "new": _NEW,
    "cow": _COW_DUE,
    "cow*": _COW_DUE | _PLACED,
    "cowboy": _COWBOY_DUE,
    "cowboy*": _COWBOY_DUE | _PLACED,
    "over": 0,
}
_PHASE_NAMES = {code: name for name, code in _PHASE_CODES.items()}

# Larger batches are played out in parts, which then stay in the processor's cache.
_PLAYOUT_PART = 8192


def _slot(action: Action) -> int:
    """64 times the action's lane, plus its bit."""
    source, target = action.source, action.target
    if source and target:
        return 64 * _STEPS.index(target.number - source.number) + source.number
    if source:
        return 64 * (_SCORE if action.kind == "score" else _REMOVE) + source.number
    if target:
        return 64 * (_PLACE_COW if action.piece == "cow" else _PLACE_COWBOY) + target.number
    return 64 * _REMOVE + _HAND_BIT[action.piece]


_BY_TEXT = {str(action): action for action in Action._made}
_SLOTS = np.array([_slot(_BY_TEXT[text]) for text in encoding.ACTIONS])
_NUMBERS = np.zeros(64 * _LANES + 1, dtype=np.intp)
_NUMBERS[_SLOTS] = np.arange(len(_SLOTS))
# The last slot is for finished games, and changes nothing.
_PASS = 64 * _LANES
_FLIPS = np.zeros(_PASS + 1, dtype=np.uint64)
_FLIPS[_SLOTS] = [_BY_TEXT[text]._flips for text in encoding.ACTIONS]


class _Games(NamedTuple):
    own: Bits  # All pieces of the player to act.
    enemy: Bits
    cows: Bits  # Of both sides.
    cows_held: Small
    cowboys_held: Small
    their_cows_held: Small
    their_cowboys_held: Small
    white_score: Small
    brown_score: Small
    player: Small
    phase: Small

    def select(self, which: NDArray[np.intp] | Flags | slice) -> "_Games":
        return _Games(*(field[which] for field in self.arrays()))

    def arrays(self) -> tuple[NDArray[Any], ...]:
        return self


class Batch:
    """A batch holds many positions. Get one from `Batch.start` or `Batch.of`. A batch never changes.

    `len(batch)` is the number of games, and `batch[game]` is one game as a `Run`. Actions are numbers, as in
    `engines.run.encoding`. Finished games stay as they are. A batch is faster than single positions once it
    has several hundred games. Bots may use it.
    """

    def __init__(self, games: _Games) -> None:
        self._games = games
        self._lanes: Bits | None = None

    @staticmethod
    def start(size: int) -> "Batch":
        """Returns a batch of `size` new games."""
        return Batch.of([Run.start()]).take(np.zeros(size, dtype=np.intp))

    @staticmethod
    def of(states: Iterable[Run]) -> "Batch":
        """Returns a batch of these positions."""
        table = np.array([_row(state) for state in states], dtype=np.uint64).reshape(-1, len(_Games._fields))
        return Batch(_Games(*table.T[:3].copy(), *table.T[3:].astype(np.uint8, order="C")))

    def __len__(self) -> int:
        return len(self._games.phase)

    def __getitem__(self, game: int) -> Run:
        own, enemy, cows, *held, white, brown, player, phase = (int(field[game]) for field in self._games)
        mine = own & cows, own & ~cows, held[0] + 8 * held[1]
        theirs = enemy & cows, enemy & ~cows, held[2] + 8 * held[3]
        return _restore(*mine, *theirs, player, _PHASE_NAMES[phase], (white, brown))

    def __iter__(self) -> Iterator[Run]:
        return (self[game] for game in range(len(self)))

    def take(self, games: ArrayLike) -> "Batch":
        """Returns a batch of the games at these indices, which may repeat, or where this mask is true."""
        which = np.atleast_1d(games)
        return Batch(self._games.select(which if which.size else slice(0)))

    @property
    def player(self) -> NDArray[np.intp]:
        """For each game, who acts next: 0 is White, and 1 is Brown."""
        return self._games.player.astype(np.intp)

    @property
    def is_over(self) -> Flags:
        """For each game, whether it has ended."""
        return np.equal(self._games.phase, 0)

    @property
    def scores(self) -> NDArray[np.intp]:
        """The cows scored, indexed `[game, seat]`."""
        return np.stack([self._games.white_score, self._games.brown_score], axis=1).astype(np.intp)

    def legal_mask(self) -> Flags:
        """Returns which actions are legal, indexed `[game, action number]`."""
        return encoding._unpack(self._legal().T).take(_SLOTS, axis=1).view(np.bool_)

    def observe(self) -> NDArray[np.float32]:
        """Returns `encoding.observe` of every game, for the player who acts next in that game."""
        own, enemy, cows, *held, white, brown, player, phase = self._games
        boards = [own & cows, own & ~cows, enemy & cows, enemy & ~cows]
        scores = [np.where(player, brown, white), np.where(player, white, brown)]
        flags = [
            player,
            np.ones_like(player),
            *(phase & flag > 0 for flag in (_COW_DUE, _COWBOY_DUE, _PLACED)),
        ]
        return encoding._planes(np.stack(boards, axis=1), np.stack([*held, *scores, *flags], axis=1))

    def step(self, actions: ArrayLike) -> "Batch":
        """Returns the batch after one action in each game. Give one action number for each game.

        An illegal action raises `IllegalAction`. A finished game ignores its number.
        """
        numbers = np.asarray(actions)
        if numbers.shape != (len(self),) or (numbers.size and numbers.dtype.kind not in "iu"):
            raise ValueError(f"Give one whole action number for each of the {len(self)} games.")
        numbers = numbers.astype(np.intp, copy=False)
        over = self.is_over
        slots = _SLOTS.take(numbers, mode="clip")
        lanes = self._legal().take((slots >> 6) * len(self) + np.arange(len(self)))
        legal = (lanes >> (slots & 63).astype(np.uint64) & 1 > 0) & (numbers >= 0) & (numbers < len(_SLOTS))
        if not (legal | over).all():
            game = int(np.argmin(legal | over))
            raise IllegalAction(f"Game {game}: {_refusal(self[game], int(numbers[game]))}")
        slots[over] = _PASS
        return Batch(_step(self._games, slots))

    def random_actions(self, rng: np.random.Generator) -> NDArray[np.intp]:
        """Returns the number of a random legal action for each game, or 0 for a finished game."""
        return _NUMBERS.take(_random_slots(self._legal(), rng))

    def playout(self, rng: np.random.Generator) -> "Batch":
        """Returns the batch after every game has been played to its end with random actions."""
        ends = [field.copy() for field in self._games.arrays()]
        for first in range(0, len(self), _PLAYOUT_PART):
            places = np.arange(first, min(first + _PLAYOUT_PART, len(self)))
            games = self._games.select(places)
            while len(places):
                games = _step(games, _random_slots(_legal_lanes(games), rng))
                # Dropping finished games has a cost, so they first pile up a little.
                if np.count_nonzero(games.phase) < 0.85 * len(places):
                    for end, field in zip(ends, games, strict=True):
                        end[places] = field
                    playing = np.flatnonzero(games.phase)
                    games, places = games.select(playing), places[playing]
        return Batch(_Games(*ends))

    def _legal(self) -> Bits:
        if self._lanes is None:
            self._lanes = _legal_lanes(self._games)
        return self._lanes


def _row(state: Run) -> tuple[int, ...]:
    me, them = state.player, 1 - state.player
    mine, theirs = state.bitboards(me), state.bitboards(them)
    boards = sum(mine), sum(theirs), mine[0] | theirs[0]
    return *boards, *state.hand(me), *state.hand(them), *state.scores, me, _PHASE_CODES[state.phase]


def _refusal(state: Run, number: int) -> str:
    try:
        if 0 <= number < len(encoding.ACTIONS):
            state.action(encoding.ACTIONS[number])
    except IllegalAction as error:
        return str(error)
    return f"{number} is not an action number. Give a number from 0 to {len(encoding.ACTIONS) - 1}."


def _legal_lanes(games: _Games) -> Bits:
    own, enemy, all_cows, cows_held, cowboys_held, *_, player, phase = games
    cows = own & all_cows
    cowboys = own ^ cows
    holds_cow, holds_cowboy = cows_held > 0, cowboys_held > 0
    cow_due = (phase & _COW_DUE > 0) & (holds_cow | (cows > 0))
    cowboy_due = (phase & _COWBOY_DUE > 0) & (holds_cowboy | (cowboys > 0))
    other_places = (phase & _PLACED > 0) | ((phase == _NEW) & holds_cow & holds_cowboy)
    walkers = cows * (cow_due & (other_places | ~holds_cow))
    riders = cowboys * (cowboy_due & (other_places | ~holds_cowboy))

    not_own = own ^ np.uint64(BOARD)
    empty = not_own ^ enemy
    brown_walkers = walkers * player
    white_walkers = walkers ^ brown_walkers
    lanes = np.empty((_LANES, len(own)), dtype=np.uint64)
    for lane, step in enumerate(_STEPS):
        back = np.right_shift if step > 0 else np.left_shift
        np.bitwise_and(riders, back(not_own, abs(step)), out=lanes[lane])
        if abs(step) > 1:
            lanes[lane] |= (white_walkers if step > 0 else brown_walkers) & back(empty, abs(step))
    white_row, brown_row = map(np.uint64, START_ROWS)
    lanes[_SCORE] = white_walkers & brown_row | brown_walkers & white_row
    free_start = empty & (white_row + player * (brown_row - white_row))
    np.multiply(free_start, cow_due & holds_cow, out=lanes[_PLACE_COW])
    np.multiply(free_start, cowboy_due & holds_cowboy, out=lanes[_PLACE_COWBOY])

    movers = np.bitwise_or.reduce(lanes[: _SCORE + 1], axis=0)
    lanes[_REMOVE] = 0
    for piece, pieces, due, placements in (
        ("cow", cows, cow_due, lanes[_PLACE_COW]),
        ("cowboy", cowboys, cowboy_due, lanes[_PLACE_COWBOY]),
    ):
        blocked = np.flatnonzero(due & (movers & pieces | placements == 0))
        on_board = pieces[blocked]
        lanes[_REMOVE, blocked] |= np.where(on_board, on_board, np.uint64(1 << _HAND_BIT[piece]))
    return lanes


def _random_slots(lanes: Bits, rng: np.random.Generator) -> NDArray[np.intp]:
    size = lanes.shape[1]
    counts = np.bitwise_count(lanes)
    total = counts.sum(axis=0, dtype=np.uint8)
    skip = (rng.random(size) * total).astype(np.uint8)
    # Pass over whole lanes, and then over single bits, until `skip` actions are behind.
    lane = np.zeros(size, dtype=np.uint8)
    passing = np.ones(size, dtype=np.bool_)
    for count in counts[:-1]:
        passing &= skip >= count
        skip -= count * passing
        lane += passing
    first_slot = lane.astype(np.intp)
    bits = lanes.take(first_slot * size + np.arange(size))
    for skipped in range(skip.max(initial=0)):
        bits &= bits - (skip > skipped)
    # A finished game has passed every lane and has no bit, which makes this 64 and its slot `_PASS`.
    bit = np.bitwise_count(~bits & (bits - np.uint64(1)))
    slots: NDArray[np.intp] = 64 * first_slot + bit
    return slots


def _step(games: _Games, slots: NDArray[np.intp]) -> _Games:
    own, enemy, cows, cows_held, cowboys_held, their_cows_held, their_cowboys_held, *rest = games
    white_score, brown_score, player, phase = rest
    flips = _FLIPS.take(slots)
    slot = slots.astype(np.uint16)
    lane = slot >> 6
    cow_leaves_hand = (lane == _PLACE_COW) | (slot == 64 * _REMOVE + _HAND_BIT["cow"])
    cowboy_leaves_hand = (lane == _PLACE_COWBOY) | (slot == 64 * _REMOVE + _HAND_BIT["cowboy"])
    by_cow = cow_leaves_hand | (flips & own & cows > 0)
    scored = lane == _SCORE

    untouched = ~flips
    own = own ^ flips
    enemy = enemy & untouched
    cows = cows & untouched | (flips & own) * by_cow
    cows_held = cows_held - cow_leaves_hand
    cowboys_held = cowboys_held - cowboy_leaves_hand

    own_cows = own & cows
    cow_due = (phase == _NEW) & ~by_cow & ((own_cows > 0) | (cows_held > 0))
    cowboy_due = (phase == _NEW) & by_cow & ((own != own_cows) | (cowboys_held > 0))
    goes_on = cow_due | cowboy_due
    playing = (cows > 0) | (cows_held | their_cows_held > 0)
    changes_side = playing & ~goes_on & ((enemy > 0) | (their_cows_held | their_cowboys_held > 0))
    next_phase = (
        (cow_due | ~goes_on) * np.uint8(_COW_DUE)
        | (cowboy_due | ~goes_on) * np.uint8(_COWBOY_DUE)
        | (goes_on & (lane >= _PLACE_COW)) * np.uint8(_PLACED)
    )
    own, enemy = _swapped(own, enemy, changes_side)
    cows_held, their_cows_held = _swapped(cows_held, their_cows_held, changes_side)
    cowboys_held, their_cowboys_held = _swapped(cowboys_held, their_cowboys_held, changes_side)
    return _Games(
        *(own, enemy, cows, cows_held, cowboys_held, their_cows_held, their_cowboys_held),
        white_score=white_score + (scored & (player == 0)),
        brown_score=brown_score + (scored & (player == 1)),
        player=player ^ changes_side,
        phase=next_phase * playing,
    )


def _swapped(first: _Field, second: _Field, where: Flags) -> tuple[_Field, _Field]:
    difference = (first ^ second) * where
    return first ^ difference, second ^ difference
