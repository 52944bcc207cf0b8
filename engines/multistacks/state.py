"""The rules of Multi-Stacks."""

from collections.abc import Sequence
from random import Random
from typing import Any, cast

from engines import _bits
from engines._tokens import match_loosely
from engines.multistacks import illegal, notation
from engines.multistacks.actions import DRAW, END, GIFTS_TO, OPENS, PLAYS, STARTS, STUCK, Action
from engines.multistacks.cards import (
    CARDS,
    FOLLOWERS,
    HAND_LIMIT,
    JACK,
    SEATS,
    Card,
    after_jack,
    cards_of,
    not_a_seat,
    standard_stacks,
)
from engines.multistacks.notation import Phase

# In the order of `notation.Fields`. A plain tuple is quicker to make, for hashing and comparing.
_Values = tuple[tuple[int, ...], tuple[int, ...], int, bytes, tuple[str, ...], int, Phase, int, int, int]


class MultiStacks:
    """A position of Multi-Stacks. Get one from `MultiStacks.deal`, `MultiStacks.parse` or `apply`.

    A position never changes. You can compare, hash, copy, pickle and subclass it. A `seat` is a player's
    number, counted from 0, and a seat that the game does not have raises `ValueError`.

    A bot is given a view: a position that knows the pile's cards but not their order. Applying `draw` to a
    view raises `ValueError`, so draw from `view.sample(rng)`.
    """

    __slots__ = (
        "_given",
        "_hands",
        "_limit",
        "_order",
        "_phase",
        "_pile",
        "_player",
        "_roles",
        "_stuck",
        "_tops",
    )
    _hands: tuple[int, ...]  # Sets of cards, by seat.
    _tops: tuple[int, ...]  # Card numbers, by stack.
    _pile: int  # A set of cards.
    _order: bytes  # The pile's card numbers, top first. Empty in a view.
    _roles: tuple[str, ...]  # By seat, the spare last.
    _player: int
    _phase: Phase
    _given: int  # Bit n is set if seat n has had its gift this turn.
    _stuck: int  # How many players in a row have been stuck.
    _limit: int  # The most stacks that there may be.

    @classmethod
    def deal(
        cls,
        players: int,
        deck: Sequence[str],
        roles: Sequence[str],
        hard: bool = False,
        stacks: int | None = None,
    ) -> "MultiStacks":
        """Returns the first position of a game with this deck and these roles.

        `deck` has all 52 cards, top card first. `roles` has each player's role, and then any spare role.
        The standard game allows one stack more than it has players. `hard` allows one stack fewer than
        that, and `stacks` sets any limit from 1 to the standard limit.
        """
        return _restore(*notation.deal(players, deck, roles, hard, stacks))

    @classmethod
    def parse(cls, text: str) -> "MultiStacks":
        """Returns the position that `str` prints as `text`. An impossible position raises `ValueError`.

            2S,7H/-/9D,KC 8S,JD 4C,AH,5S up,same,down,alternate 2 give:0 0 standard

        The parts are: the hands; the top card of each stack; the pile, top card first; the roles, with any
        spare role last; the player who acts next; the phase, with the players who have received a card;
        how many players in a row have been stuck; and the limit on stacks, which is standard, hard or a
        lower limit such as stacks:2. A dash means no cards. A view writes its pile sorted and in braces.
        """
        return _restore(*notation.read(text))

    @property
    def player(self) -> int:
        """Who acts next, counted from 0. When the game is over, this is who acted last."""
        return self._player

    @property
    def is_over(self) -> bool:
        """Whether the game has ended."""
        return self._phase == "over"

    @property
    def phase(self) -> Phase:
        """How far the turn has got: start, draw (no card played yet), play, give (a card given) or over."""
        return self._phase

    @property
    def won(self) -> bool:
        """Whether the team has won, by emptying every hand."""
        return not any(self._hands)

    @property
    def cards_left(self) -> int:
        """The number of cards in all hands together."""
        return sum(self._hands).bit_count()

    @property
    def players(self) -> int:
        """The number of players."""
        return len(self._hands)

    @property
    def hard(self) -> bool:
        """Whether fewer stacks are allowed than in the standard game."""
        return self._limit < standard_stacks(self.players)

    @property
    def max_stacks(self) -> int:
        """The most stacks that this game allows."""
        return self._limit

    @property
    def tops(self) -> tuple[Card, ...]:
        """The top card of each stack."""
        return tuple([CARDS[top] for top in self._tops])

    @property
    def roles(self) -> tuple[str, ...]:
        """Each player's role, indexed by seat: same, alternate, up or down."""
        return self._roles[: len(self._hands)]

    @property
    def spare(self) -> str | None:
        """The role that no one has in a game of three players. In other games it is None."""
        return self._roles[3] if self.players == 3 else None

    @property
    def pile(self) -> tuple[Card, ...]:
        """The cards in the pile, sorted from the aces to the kings. This is not the order of drawing."""
        return cards_of(self._pile)

    @property
    def pile_size(self) -> int:
        """The number of cards in the pile."""
        return _bits.count(self._pile)

    @property
    def stuck(self) -> tuple[int, ...]:
        """The seats that have been stuck since a card was last played, earliest first."""
        after_last = self._player + self.is_over
        return tuple((after_last - ago) % self.players for ago in range(self._stuck, 0, -1))

    @property
    def given(self) -> tuple[int, ...]:
        """The seats that have received a card this turn."""
        return tuple(seat for seat in range(self.players) if self._given >> seat & 1)

    def hand(self, seat: int) -> tuple[Card, ...]:
        """Returns that player's cards, sorted from the aces to the kings."""
        if seat not in SEATS[len(self._hands)]:
            raise not_a_seat(seat, self.players)
        return cards_of(self._hands[seat])

    @property
    def hand_bits(self) -> tuple[int, ...]:
        """Each player's cards as a sum of `card.bit`, indexed by seat."""
        return self._hands

    @property
    def pile_bits(self) -> int:
        """The pile's cards, as a sum of `card.bit`."""
        return self._pile

    def playable(self, seat: int) -> tuple[Card, ...]:
        """Returns that player's cards that fit on a stack now, with the player's present role."""
        if seat not in SEATS[len(self._hands)]:
            raise not_a_seat(seat, self.players)
        followers = FOLLOWERS[self._roles[seat]]
        fitting = 0
        for top in self._tops:
            fitting |= followers[top]
        return cards_of(self._hands[seat] & fitting)

    def view(self) -> "MultiStacks":
        """Returns this position without the order of the pile."""
        view = self._copy()
        view._order = b""
        return view

    def sample(self, rng: Random) -> "MultiStacks":
        """Returns this position with the pile in a random order, so that `draw` can be applied."""
        order = [card.number for card in self.pile]
        rng.shuffle(order)
        state = self._copy()
        state._order = bytes(order)
        return state

    def legal_actions(self) -> list[Action]:
        """Returns a new list of the legal actions, in a fixed order. Only a finished game has none."""
        phase = self._phase
        if phase == "over":
            return []
        hands = self._hands
        if phase == "start":
            return STARTS[: len(hands)]
        player = self._player
        hand = hands[player]
        actions = []
        if phase != "give":
            followers = FOLLOWERS[self._roles[player]]
            stack = 0
            for top in self._tops:
                fitting = hand & followers[top]
                while fitting:
                    number = _bits.length(fitting) - 1
                    actions.append(PLAYS[stack][number])
                    fitting -= _BITS[number]
                stack += 1
            if stack < self._limit:
                for card in cards_of(hand):
                    actions.append(OPENS[card.number])
            if phase == "draw":
                if self._pile and _bits.count(hand) < HAND_LIMIT:
                    actions.append(DRAW)
                return actions or [STUCK]
        takers = 0
        for seat in _OTHER_SEATS[len(hands)][player]:
            if _bits.count(hands[seat]) < HAND_LIMIT:
                takers |= 1 << seat
        if takers := takers & ~self._given:
            gifts = GIFTS_TO[takers]
            while hand:
                number = _bits.length(hand) - 1
                actions += gifts[number]
                hand -= _BITS[number]
        actions.append(END)
        return actions

    def action(self, text: str) -> Action:
        """Returns the legal action with this text, in any case and spacing, or raises `IllegalAction`."""
        legal = self.legal_actions()
        if isinstance(text, str) and text in legal:
            return legal[legal.index(cast(Action, text))]
        return match_loosely(
            text, legal, lambda words: illegal.explain(notation.Fields(*self._fields()), words)
        )

    def apply(self, action: str) -> "MultiStacks":
        """Returns the position after an action. This position does not change.

        An illegal text raises `IllegalAction`. For speed, an `Action` object is not checked. If the object
        comes from another position, first test `action in state.legal_actions()`.
        """
        # Any, because the kind settles which attributes are None, and checks would cost time.
        known: Any = action if type(action) is Action else self.action(action)
        after = self._copy()
        kind = known.kind
        # Cards are flipped in and out of sets, so that even an illegal action leaves sets that C can hold.
        if kind == "end":
            after._player = (self._player + 1) % len(self._hands)
            after._phase = "draw"
            after._given = 0
        elif kind == "give":
            hands = [*self._hands]
            hands[self._player] ^= known.card.bit
            hands[known.seat] ^= known.card.bit
            after._hands = tuple(hands)
            after._phase = "give"
            after._given |= 1 << known.seat
        elif kind == "draw":
            if not self._order:
                raise ValueError(
                    "A bot cannot apply 'draw' to its state, because the next card is hidden. "
                    "First guess the pile's order: state.sample(self.rng).apply(action)"
                )
            bit = _BITS[self._order[0]]
            hands = [*self._hands]
            hands[self._player] ^= bit
            after._hands = tuple(hands)
            after._pile ^= bit
            after._order = self._order[1:]
        elif kind == "stuck":
            after._stuck += 1
            if after._stuck == len(self._hands):
                after._phase = "over"
            else:
                after._player = (self._player + 1) % len(self._hands)
        elif kind == "start":
            after._player = known.seat
            after._phase = "draw"
        else:
            card = known.card
            hands = [*self._hands]
            hands[self._player] ^= card.bit
            tops = [*self._tops]
            if kind == "play":
                tops[known.stack] = card.number
            else:
                tops.append(card.number)
            after._hands = tuple(hands)
            after._tops = tuple(tops)
            after._phase = "play" if any(hands) else "over"
            after._stuck = 0
            if card.rank == JACK:
                after._roles = after_jack(self._roles, len(hands), self._player)
        return after

    def _copy(self) -> "MultiStacks":
        copy = MultiStacks()
        copy._hands = self._hands
        copy._tops = self._tops
        copy._pile = self._pile
        copy._order = self._order
        copy._roles = self._roles
        copy._player = self._player
        copy._phase = self._phase
        copy._given = self._given
        copy._stuck = self._stuck
        copy._limit = self._limit
        return copy

    def _fields(self) -> _Values:
        return (
            self._hands,
            self._tops,
            self._pile,
            self._order,
            self._roles,
            self._player,
            self._phase,
            self._given,
            self._stuck,
            self._limit,
        )

    def __eq__(self, other: object) -> bool:
        return self._fields() == other._fields() if isinstance(other, MultiStacks) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._fields())

    def __reduce__(self) -> tuple[object, ...]:
        return _restore, self._fields()

    def __str__(self) -> str:
        return notation.write(notation.Fields(*self._fields()))

    def __repr__(self) -> str:
        return f"MultiStacks.parse({str(self)!r})"


def _restore(*fields: *_Values) -> MultiStacks:
    state = MultiStacks()
    state._hands, state._tops, state._pile, state._order, state._roles = fields[:5]
    state._player, state._phase, state._given, state._stuck, state._limit = fields[5:]
    return state


_BITS = [card.bit for card in CARDS]
_OTHER_SEATS = [[[seat for seat in seats if seat != player] for player in seats] for seats in SEATS]
