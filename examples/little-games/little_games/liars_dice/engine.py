"""Liar's Dice for two. It shows how a game hides hands, and how it rolls dice in mid-game."""

from dataclasses import dataclass, replace
from hashlib import sha256
from random import Random
from typing import NamedTuple

from engines.protocol import DuelOutcome, Game, IllegalAction, Mode

DICE = 5
# A view has this in place of each die that it hides.
HIDDEN = 0
WILD = 1
FACES = range(2, 7)
LIAR = "liar"

Hands = tuple[tuple[int, ...], ...]


class Bid(NamedTuple):
    """A claim that at least this many of all dice show this face or a one. Higher bids compare greater."""

    dice: int
    face: int

    def __str__(self) -> str:
        return f"bid {self.dice} {self.face}"

    def matches(self, hand: tuple[int, ...]) -> int:
        return hand.count(self.face) + hand.count(WILD)


class Showdown(NamedTuple):
    """The end of a round, when both hands were shown."""

    hands: Hands
    bid: Bid
    caller: int

    @property
    def loser(self) -> int:
        is_true = sum(map(self.bid.matches, self.hands)) >= self.bid.dice
        return self.caller if is_true else 1 - self.caller


@dataclass(frozen=True)
class LiarsDice:
    hands: Hands
    player: int
    # These are the bids of this round. The last is that of the seat that is not to act.
    bids: tuple[Bid, ...]
    showdown: Showdown | None
    # All later rolls come from this number, so a view has None.
    seed: int | None

    @property
    def is_over(self) -> bool:
        return not all(self.hands)

    @property
    def dice(self) -> int:
        return sum(map(len, self.hands))

    def higher_bids(self) -> list[Bid]:
        bids = [Bid(dice, face) for dice in range(1, self.dice + 1) for face in FACES]
        return [bid for bid in bids if not self.bids or bid > self.bids[-1]]

    def legal_actions(self) -> list[str]:
        return [] if self.is_over else [*map(str, self.higher_bids()), *[LIAR] * bool(self.bids)]

    def action(self, text: str) -> str:
        if (action := " ".join(str(text).lower().split())) in self.legal_actions():
            return action
        if self.is_over:
            raise IllegalAction("The game is over.")
        bid = f"Bid 1 to {self.dice} dice and a face from 2 to 6"
        if self.bids:
            raise IllegalAction(
                f"{bid}, with more dice or a higher face than '{self.bids[-1]}'. Or say 'liar'."
            )
        raise IllegalAction(f"{bid}, as in 'bid 2 5'. No one has bid yet, so no one can be a liar.")

    def apply(self, action: str) -> "LiarsDice":
        if (action := self.action(action)) != LIAR:
            bid = Bid(*map(int, action.split()[1:]))
            return replace(self, player=1 - self.player, bids=(*self.bids, bid))
        if self.seed is None:
            raise ValueError("A view hides dice. Guess them first: GAME.reshuffle_for(state, seat, rng).")
        showdown = Showdown(self.hands, self.bids[-1], self.player)
        sizes = [len(hand) - (seat == showdown.loser) for seat, hand in enumerate(self.hands)]
        return LiarsDice(roll(self.seed, sizes), showdown.loser, (), showdown, self.seed)

    def __str__(self) -> str:
        """As in `13355/???? 0 2x3,3x3 - -`: hands, seat to act, bids, the last showdown, and the seed."""
        shown = "-"
        if self.showdown:
            hands, bid, caller = self.showdown
            shown = f"{_hands_text(hands)}:{_bid_text(bid)}:{caller}"
        bids = ",".join(map(_bid_text, self.bids)) or "-"
        seed = "-" if self.seed is None else f"{self.seed:x}"
        return f"{_hands_text(self.hands)} {self.player} {bids} {shown} {seed}"


def roll(seed: int, sizes: list[int]) -> Hands:
    """Each die comes from a hash, so the dice that a bot has seen tell it nothing of the seed."""

    def die(seat: int, index: int) -> int:
        return int.from_bytes(sha256(f"{seed} {sizes} {seat} {index}".encode()).digest()) % 6 + 1

    return tuple(tuple(sorted(die(seat, index) for index in range(size))) for seat, size in enumerate(sizes))


def _hands_text(hands: Hands) -> str:
    return "/".join("".join(str(die or "?") for die in hand) for hand in hands)


def _bid_text(bid: Bid) -> str:
    return f"{bid.dice}x{bid.face}"


def _parse_hands(text: str) -> Hands:
    hands = text.split("/")
    if len(hands) != 2 or any(len(hand) > DICE or hand.strip("?123456") for hand in hands):
        raise ValueError(f"There are two hands of up to {DICE} dice, as in 13355/2246.")
    return tuple(tuple(map("?123456".index, hand)) for hand in hands)


def _parse_bid(text: str) -> Bid:
    dice, face = map(int, text.split("x"))
    if not (0 < dice <= 2 * DICE and face in FACES):
        raise ValueError(f"A bid has 1 to {2 * DICE} dice and a face from 2 to 6, as in 3x5.")
    return Bid(dice, face)


class LiarsDiceGame(Game[LiarsDice]):
    name = "liars_dice"
    title = "Liar's Dice"
    summary = "Bid on all the dice while you see only your own, or call the last bid a lie."
    mode = Mode.DUEL
    unit = "dice"
    unit_of_one = "die"
    house = "little_games.liars_dice.house"
    anchor = "honest"
    starter = "little_games.liars_dice.starter"
    pages = "little_games.liars_dice.pages"

    def seat_name(self, seat: int) -> str:
        return ("Red", "Blue")[seat]

    def setup(self, rng: Random, players: int, variant: str) -> LiarsDice:
        # A bot could try every seed of 32 bits against the dice that it has seen.
        seed = rng.getrandbits(128)
        return LiarsDice(roll(seed, [DICE, DICE]), 0, (), None, seed)

    def parse(self, text: str) -> LiarsDice:
        hands, player, bids, shown, seed = text.split()
        showdown = None
        if shown != "-":
            shown_hands, bid, caller = shown.split(":")
            showdown = Showdown(_parse_hands(shown_hands), _parse_bid(bid), ("0", "1").index(caller))
        return LiarsDice(
            _parse_hands(hands),
            ("0", "1").index(player),
            () if bids == "-" else tuple(map(_parse_bid, bids.split(","))),
            showdown,
            None if seed == "-" else int(seed, 16),
        )

    def view(self, state: LiarsDice) -> LiarsDice:
        return self.view_for(state, None)

    def view_for(self, state: LiarsDice, seat: int | None) -> LiarsDice:
        hands = (hand if owner == seat else (HIDDEN,) * len(hand) for owner, hand in enumerate(state.hands))
        return replace(state, hands=tuple(hands), seed=None)

    def seen_by(self, state: LiarsDice, action: str, seat: int) -> str:
        return action  # Bids and calls are spoken aloud.

    def reshuffle(self, state: LiarsDice, rng: Random) -> LiarsDice:
        return self.reshuffle_for(state, None, rng)

    def reshuffle_for(self, state: LiarsDice, seat: int | None, rng: Random) -> LiarsDice:
        hands = self.view_for(state, seat).hands
        rolled = (tuple(sorted(die or rng.randint(1, 6) for die in hand)) for hand in hands)
        return replace(state, hands=tuple(rolled), seed=rng.getrandbits(128))

    def outcome(self, state: LiarsDice) -> DuelOutcome:
        return DuelOutcome((len(state.hands[0]), len(state.hands[1])))

    def forfeit(self, seat: int) -> DuelOutcome:
        return DuelOutcome((0, DICE) if seat == 0 else (DICE, 0))

    def swing(self, state: LiarsDice) -> float:
        return (len(state.hands[0]) - len(state.hands[1])) / max(1, state.dice)

    def picture(self, state: LiarsDice) -> dict[str, object]:
        picture: dict[str, object] = {"hands": _hands_text(state.hands), "bids": [*map(list, state.bids)]}
        if shown := state.showdown:
            picture["shown"] = [_hands_text(shown.hands), *shown.bid, shown.caller, shown.loser]
        return picture


GAME = LiarsDiceGame()
