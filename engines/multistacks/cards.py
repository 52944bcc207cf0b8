"""Cards, roles, and which card goes on which. A set of cards is an int, the sum of their `bit`s."""

import reprlib

from engines._tokens import Token, quote

RANKS = "A23456789TJQK"
SUITS = "SHDC"
JACK = RANKS.index("J")
HAND_LIMIT = 8
DEALT = 4
TABLE_SIZES = (2, 3, 4)
# By the number of players.
SEATS = [tuple(range(players)) for players in range(max(TABLE_SIZES) + 1)]

ROLES = ("same", "alternate", "up", "down")
DEMANDS = {
    "same": "one rank higher or lower, and of the same colour",
    "alternate": "one rank higher or lower, and of the other colour",
    "up": "one rank higher",
    "down": "one rank lower",
}


class Card(Token):
    """A card is a string, such as "7H", with the attributes `rank`, `suit`, `is_red`, `number` and `bit`."""

    __slots__ = ("bit", "is_red", "number", "rank", "suit")
    rank: int
    """The rank, from 0 for the ace to 12 for the king. A card's text writes the ten as T."""
    suit: str
    """The suit: S for spades, H for hearts, D for diamonds or C for clubs."""
    is_red: bool
    """Whether the card is a heart or a diamond."""
    number: int
    """The card's index in `CARDS`: four times its rank, plus its suit's index in "SHDC"."""
    bit: int
    """The set of cards that holds only this card: `1 << card.number`."""


def _card(number: int) -> Card:
    rank, suit = number // 4, SUITS[number % 4]
    return Card._make(
        RANKS[rank] + suit, rank=rank, suit=suit, is_red=suit in "HD", number=number, bit=1 << number
    )


CARDS = tuple(_card(number) for number in range(52))
BY_NAME: dict[str, Card] = {card: card for card in CARDS}


def find_card(name: str) -> Card:
    if name not in BY_NAME:
        raise ValueError(
            f"{quote(name)} is not a card. Write a rank ({RANKS}) and a suit ({SUITS}), as in 7H."
        )
    return BY_NAME[name]


def cards_of(bits: int) -> tuple[Card, ...]:
    """Returns the cards in a sum of `card.bit`, sorted from the aces to the kings."""
    cards = []
    while bits:
        lowest = bits & -bits
        cards.append(CARDS[lowest.bit_length() - 1])
        bits ^= lowest
    return tuple(cards)


def _followers(top: Card, role: str) -> int:
    steps = {"up": [1], "down": [-1]}.get(role, [1, -1])
    colours = {"same": [top.is_red], "alternate": [not top.is_red]}.get(role, [True, False])
    # Ranks form a ring: the ace follows the king.
    firsts = [(top.rank + step) % len(RANKS) * 4 for step in steps]
    return sum(card.bit for first in firsts for card in CARDS[first : first + 4] if card.is_red in colours)


# By role and by the top card's number, the set of cards that may go on it.
FOLLOWERS = {role: [_followers(top, role) for top in CARDS] for role in ROLES}


def fits(card: str, top: str, role: str) -> bool:
    """Says whether a player with that role may put `card` on `top`: `fits("AH", "KS", "up")` is true."""
    if role not in FOLLOWERS:
        raise ValueError(f"{quote(role)} is not a role. The roles are: {', '.join(ROLES)}.")
    return bool(FOLLOWERS[role][find_card(top).number] & find_card(card).bit)


def not_a_seat(seat: object, players: int) -> ValueError:
    return ValueError(
        f"{reprlib.repr(seat)} is not a seat. Give a number from 0 to {players - 1}. "
        "For the previous player, write (seat - 1) % state.players."
    )


def roles_in_use(players: int) -> tuple[str, ...]:
    return ROLES[:2] if players == 2 else ROLES


def standard_stacks(players: int) -> int:
    return players + 1


def variant_of(players: int, stacks: int) -> str:
    """The name of a limit on stacks. The standard game's is ""."""
    return {0: "", 1: "hard"}.get(standard_stacks(players) - stacks, f"stacks:{stacks}")


def stack_limit(players: int, variant: str) -> int:
    limits = {variant_of(players, stacks): stacks for stacks in range(standard_stacks(players), 0, -1)}
    if variant not in limits:
        known = ", ".join(repr(name) for name in limits if name)
        raise ValueError(
            f"Multi-Stacks for {players} players has no variant {quote(variant)}. Use one of: {known}."
        )
    return limits[variant]


def after_jack(roles: tuple[str, ...], players: int, player: int) -> tuple[str, ...]:
    """The roles moved one seat clockwise. A spare joins the ring just before the player of the jack."""
    if players != 3:
        return roles[-1:] + roles[:-1]
    moved = [roles[2], roles[0], roles[1], roles[player - 1 if player else 2]]
    moved[player] = roles[3]
    return tuple(moved)
