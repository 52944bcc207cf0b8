"""The rules of Run."""

from typing import NamedTuple, cast

from engines import _bits
from engines._tokens import match_loosely
from engines.run import illegal, notation
from engines.run.actions import (
    BY_COWBOY,
    COW_PLACEMENTS,
    COW_STEPS,
    COWBOY_PLACEMENTS,
    COWBOY_STEPS,
    FROM_HAND,
    PLACES,
    SCORES,
    Action,
    Piece,
    removals,
)
from engines.run.board import START_ROWS, Cell, cells_of, find_cell, not_a_seat
from engines.run.notation import Phase

# A hand is one small number: its cows, plus eight for each cowboy.
_COWS_HELD = 0o07
_COWBOYS_HELD = 0o70
_ONE_COWBOY = 0o10
# So are the scores: white's, plus eight times brown's.
_ONE_FOR_BROWN = 0o10

# A phase is a sum of these.
_OVER, _COW_IS_DUE, _COWBOY_IS_DUE, _HAS_PLACED, _IS_FIRST = 0, 1, 2, 4, 8
_NEW = _COW_IS_DUE | _COWBOY_IS_DUE
_PHASES: dict[Phase, int] = {
    "opening": _NEW | _IS_FIRST,
    "new": _NEW,
    "cow": _COW_IS_DUE,
    "cowboy": _COWBOY_IS_DUE,
    "cow*": _COW_IS_DUE | _HAS_PLACED,
    "cowboy*": _COWBOY_IS_DUE | _HAS_PLACED,
    "over": _OVER,
}

# As pickles hold them.
_Values = tuple[int, int, int, int, int, int, int, Phase, tuple[int, int]]


class Hand(NamedTuple):
    """A hand counts the `cows` and `cowboys` that a player has yet to place."""

    cows: int
    cowboys: int


class Run:
    """A position of Run. Get one from `Run.start()`, `Run.parse(text)` or `apply`.

    A position never changes. You can compare, hash, copy, pickle and subclass it. A `seat` is 0 for White
    or 1 for Brown, and any other seat raises `ValueError`.
    """

    # The fields are kept from the side of the player to act, so that the rules are written once for both.
    __slots__ = (
        "_cowboys",
        "_cows",
        "_hand",
        "_phase",
        "_player",
        "_scores",
        "_their_cowboys",
        "_their_cows",
        "_their_hand",
    )
    _cows: int
    _cowboys: int
    _hand: int
    _their_cows: int
    _their_cowboys: int
    _their_hand: int
    _player: int
    _phase: int
    _scores: int

    @classmethod
    def start(cls) -> "Run":
        """Returns the first position, with an empty board."""
        return _START

    @classmethod
    def parse(cls, text: str) -> "Run":
        """Returns the position that `str` prints as `text`. An impossible position raises `ValueError`.

            .....B/...../....../...../....../...../.w.... brown 6,5 7,4 0-0 cow*

        The parts are: rows 7 down to 1 (w and b are cows, W and B are cowboys); the side that acts next;
        White's and Brown's hand as cows,cowboys; the score, White first; and the `phase`.
        """
        boards, hands, player, phase, scores = notation.read(text)
        sides = [
            (boards[2 * seat], boards[2 * seat + 1], cows + cowboys * _ONE_COWBOY)
            for seat, (cows, cowboys) in enumerate(hands)
        ]
        return _restore(*sides[player], *sides[1 - player], player, phase, scores)

    @property
    def player(self) -> int:
        """Who acts next: 0 is White, and 1 is Brown. When the game is over, this is who acted last."""
        return self._player

    @property
    def is_over(self) -> bool:
        """Whether the game has ended."""
        return self._phase == _OVER

    @property
    def phase(self) -> Phase:
        """How far the turn has got: opening, new, cow, cowboy, cow*, cowboy* or over.

        "opening" is White's first turn, which is one placement. "new" means that the turn has had no action
        yet. "cow" and "cowboy" name the action that is still due, with * if the first was a placement.
        """
        return _PHASE_NAMES[self._phase]

    @property
    def scores(self) -> tuple[int, int]:
        """How many cows White and Brown have scored, in that order."""
        return _SCORES[self._scores]

    @property
    def winner(self) -> int | None:
        """The winner: 0 for White, or 1 for Brown. It is None for a draw, and before the game ends."""
        white, brown = self.scores
        return int(brown > white) if self._phase == _OVER and white != brown else None

    def bitboards(self, seat: int) -> tuple[int, int]:
        """Returns two bitboards: that player's cows and cowboys. A bitboard is a sum of `cell.bit`."""
        if seat == self._player:
            return self._cows, self._cowboys
        if seat == 1 - self._player:
            return self._their_cows, self._their_cowboys
        raise not_a_seat(seat)

    def cows(self, seat: int) -> tuple[Cell, ...]:
        """Returns the cells that hold that player's cows."""
        return cells_of(self.bitboards(seat)[0])

    def cowboys(self, seat: int) -> tuple[Cell, ...]:
        """Returns the cells that hold that player's cowboys."""
        return cells_of(self.bitboards(seat)[1])

    def hand(self, seat: int) -> Hand:
        """Returns how many `cows` and `cowboys` that player has yet to place."""
        if seat == self._player:
            return _HANDS[self._hand]
        if seat == 1 - self._player:
            return _HANDS[self._their_hand]
        raise not_a_seat(seat)

    def piece_at(self, cell: str) -> tuple[int, Piece] | None:
        """Returns the seat and kind of the piece on a cell, such as `(1, "cow")`, or None if it is empty."""
        bit = find_cell(cell).bit
        for seat in (0, 1):
            cows, cowboys = self.bitboards(seat)
            if bit & (cows | cowboys):
                return seat, "cow" if bit & cows else "cowboy"
        return None

    def legal_actions(self) -> list[Action]:
        """Returns a new list of the legal actions, in a fixed order. Only a finished game has none."""
        if self._hand:
            return self._actions_while_placing()
        # Most of a game is played with empty hands, so this case has a path of its own, without calls.
        phase = self._phase
        cows = self._cows
        cowboys = self._cowboys
        own = cows | cowboys
        actions: list[Action] = []
        if cows and phase & _COW_IS_DUE:
            occupied = own | self._their_cows | self._their_cowboys
            steps = COW_STEPS[self._player]
            while cows:
                bit, targets, moves = steps[_bits.length(cows)]
                actions += moves[occupied & targets]
                cows -= bit
            if not actions:
                actions = removals("cow", self._cows)
        if cowboys and phase & _COWBOY_IS_DUE:
            before = len(actions)
            while cowboys:
                bit, targets, moves = COWBOY_STEPS[_bits.length(cowboys)]
                actions += moves[own & targets]
                cowboys -= bit
            if len(actions) == before:
                actions += removals("cowboy", self._cowboys)
        return actions

    def _actions_while_placing(self) -> list[Action]:
        phase = self._phase
        player = self._player
        cows = self._cows
        cowboys = self._cowboys
        cows_held = self._hand & _COWS_HELD
        cowboys_held = self._hand & _COWBOYS_HELD
        own = cows | cowboys
        occupied = own | self._their_cows | self._their_cowboys
        # A kind with a piece in hand may move only if the turn's other action places, or still can.
        other_places = phase & _HAS_PLACED or (phase == _NEW and cows_held and cowboys_held)
        actions: list[Action] = []
        if (cows or cows_held) and phase & _COW_IS_DUE:
            if cows_held:
                actions += COW_PLACEMENTS[player][occupied & START_ROWS[player]]
            if other_places or not cows_held:
                steps = COW_STEPS[player]
                while cows:
                    bit, targets, moves = steps[_bits.length(cows)]
                    actions += moves[occupied & targets]
                    cows -= bit
            if not actions:
                actions = removals("cow", self._cows)
        if (cowboys or cowboys_held) and phase & _COWBOY_IS_DUE:
            before = len(actions)
            if cowboys_held:
                actions += COWBOY_PLACEMENTS[player][occupied & START_ROWS[player]]
            if other_places or not cowboys_held:
                while cowboys:
                    bit, targets, moves = COWBOY_STEPS[_bits.length(cowboys)]
                    actions += moves[own & targets]
                    cowboys -= bit
            if len(actions) == before:
                actions += removals("cowboy", self._cowboys)
        return actions

    def action(self, text: str) -> Action:
        """Returns the legal action with this text, in any case and spacing, or raises `IllegalAction`."""
        legal = self.legal_actions()
        if isinstance(text, str) and text in legal:
            return legal[legal.index(cast(Action, text))]
        return match_loosely(text, legal, lambda words: illegal.explain(self._by_seat(), legal, words))

    def apply(self, action: str) -> "Run":
        """Returns the position after an action. This position does not change.

        An illegal text raises `IllegalAction`. For speed, an `Action` object is not checked. If the object
        comes from another position, first test `action in state.legal_actions()`.
        """
        known = action if type(action) is Action else self.action(action)
        cows = self._cows
        cowboys = self._cowboys
        hand = self._hand
        their_cows = self._their_cows
        their_cowboys = self._their_cowboys
        their_hand = self._their_hand
        after = Run.__new__(Run)
        after._scores = self._scores
        code = known._code
        flips = known._flips

        if code & BY_COWBOY:
            cowboys ^= flips
            if code & FROM_HAND:
                hand -= _ONE_COWBOY
            elif their_cows & flips:
                their_cows &= ~flips
            elif their_cowboys & flips:
                their_cowboys &= ~flips
            due = cows or hand & _COWS_HELD
            phase = _COW_IS_DUE
        else:
            cows ^= flips
            if code & FROM_HAND:
                hand -= 1
            elif code & SCORES:
                after._scores += _ONE_FOR_BROWN if self._player else 1
            due = cowboys or hand & _COWBOYS_HELD
            phase = _COWBOY_IS_DUE
        if code & PLACES:
            phase |= _HAS_PLACED

        if not (cows or their_cows or (hand | their_hand) & _COWS_HELD):
            phase = _OVER
        elif not due or self._phase != _NEW:
            phase = _NEW
            if their_cowboys or their_cows or their_hand:
                after._cows = their_cows
                after._cowboys = their_cowboys
                after._hand = their_hand
                after._their_cows = cows
                after._their_cowboys = cowboys
                after._their_hand = hand
                after._player = 1 - self._player
                after._phase = phase
                return after
        after._cows = cows
        after._cowboys = cowboys
        after._hand = hand
        after._their_cows = their_cows
        after._their_cowboys = their_cowboys
        after._their_hand = their_hand
        after._player = self._player
        after._phase = phase
        return after

    def _by_seat(self) -> notation.Fields:
        boards = [*self.bitboards(0), *self.bitboards(1)]
        return notation.Fields(boards, [self.hand(0), self.hand(1)], self._player, self.phase, self.scores)

    def _fields(self) -> _Values:
        return (
            self._cows,
            self._cowboys,
            self._hand,
            self._their_cows,
            self._their_cowboys,
            self._their_hand,
            self._player,
            _PHASE_NAMES[self._phase],
            _SCORES[self._scores],
        )

    def _equals(self, other: "Run") -> bool:
        return (
            self._cowboys == other._cowboys
            and self._their_cowboys == other._their_cowboys
            and self._cows == other._cows
            and self._their_cows == other._their_cows
            and self._hand == other._hand
            and self._their_hand == other._their_hand
            and self._player == other._player
            and self._phase == other._phase
            and self._scores == other._scores
        )

    def __eq__(self, other: object) -> bool:
        return self._equals(other) if isinstance(other, Run) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._fields())

    def __reduce__(self) -> tuple[object, ...]:
        return _restore, self._fields()

    def __str__(self) -> str:
        return notation.write(self._by_seat())

    def __repr__(self) -> str:
        return f"Run.parse({str(self)!r})"


def _restore(*fields: *_Values) -> Run:
    state = Run()
    state._cows, state._cowboys, state._hand = fields[:3]
    state._their_cows, state._their_cowboys, state._their_hand = fields[3:6]
    state._player, phase, scores = fields[6:]
    state._phase = _PHASES[phase]
    state._scores = scores[0] + scores[1] * _ONE_FOR_BROWN
    return state


_PHASE_NAMES = {phase: name for name, phase in _PHASES.items()}
_HANDS = [Hand(held & _COWS_HELD, held // _ONE_COWBOY) for held in range(0o100)]
_SCORES = [(both % _ONE_FOR_BROWN, both // _ONE_FOR_BROWN) for both in range(0o100)]
_START = Run.parse(notation.START)
