"""How promising a position between two turns is, at a glance."""

from functools import lru_cache

from engines.multistacks import CARDS, HAND_LIMIT, ROLES, Card, MultiStacks, fits

WON = 60.0
LOST = -100.0
UNOPENED_STACK = 6.0
CARD_IN_RESERVE = 0.3  # Cards played before they must be are choices given up.
UNEVENNESS = 0.35
EXHAUSTED_RANK = 0.3
CARD_OUT_OF_REACH = 0.15
RANK_BESIDE_A_TOP = 0.3
NEXT_PLAYER_CAN_PLAY = 1.0
CHOICE_OF_CARDS = 0.4
FULL_AND_BLOCKED = 0.3

RANKS = 13
ONE_OF_EACH_RANK = int("1" * RANKS, 16)
# Trying only the ranks beside the top card keeps this quick to load.
FOLLOWERS = {
    role: {
        top: sum(
            card.bit for card in CARDS if (card.rank - top.rank) % RANKS in (1, 12) and fits(card, top, role)
        )
        for top in CARDS
    }
    for role in ROLES
}


def judge(state: MultiStacks) -> float:
    if state.is_over:
        return WON if state.won else LOST - state.cards_left
    hands, tops, roles = state.hand_bits, state.tops, state.roles
    top_ranks = sum([1 << 4 * top.rank for top in tops])
    value = UNOPENED_STACK * (state.max_stacks - len(tops))
    value += reserves(count_ranks(sum(hands) + state.pile_bits), top_ranks)
    value += reach(count_ranks(sum(hands)), top_ranks)
    for seat, hand in enumerate(hands):
        choices = (hand & fitting(tops, roles[seat])).bit_count()
        if choices:
            value += NEXT_PLAYER_CAN_PLAY * (1 if seat == state.player else 0.4) + CHOICE_OF_CARDS * (
                choices > 1
            )
        elif hand.bit_count() == HAND_LIMIT:
            value -= FULL_AND_BLOCKED
    return value


def fitting(tops: tuple[Card, ...], role: str) -> int:
    """The set of cards that this role can put on one of the stacks."""
    followers = FOLLOWERS[role]
    cards = 0
    for top in tops:
        cards |= followers[top]
    return cards


def count_ranks(cards: int) -> int:
    """One hexadecimal digit for each rank: how many cards of the set have it."""
    each = ONE_OF_EACH_RANK
    return (cards & each) + (cards >> 1 & each) + (cards >> 2 & each) + (cards >> 3 & each)


def digits(counts: int) -> list[int]:
    return [counts >> shift & 15 for shift in range(0, 4 * RANKS, 4)]


@lru_cache(maxsize=1 << 15)
def reserves(unplayed: int, tops: int) -> float:
    """Whether the cards yet to be played can still be threaded onto the stacks.

    A stack walks round the ring of ranks, entering and leaving each card once. That fixes how often each
    border between two ranks must still be crossed. A border that runs out early cuts the ring.
    """
    left = digits(unplayed)
    visits = [2 * count + on_top for count, on_top in zip(left, digits(tops), strict=True)]
    mean = sum(visits) / (2 * RANKS)
    crossings = (sum(visits[::2]) - sum(visits[1::2])) / 2
    value = CARD_IN_RESERVE * sum(left) - (EXHAUSTED_RANK * left.count(0) if mean > 1 else 0)
    for visit in visits:
        crossings = visit - crossings
        value -= UNEVENNESS * (crossings - mean) ** 2 + min(crossings, 0) ** 2
    return value


@lru_cache(maxsize=1 << 15)
def reach(in_hands: int, tops: int) -> float:
    """Whether the stacks lie apart, and where unbroken runs of ranks lead to the cards in the hands."""
    held, on_top = digits(in_hands), digits(tops)
    ways = [((top + step) % RANKS, step) for top in range(RANKS) if on_top[top] for step in (-1, 1)]
    reached = set()
    for rank, step in ways:
        while held[rank] and rank not in reached:
            reached.add(rank)
            rank = (rank + step) % RANKS
    out_of_reach = sum(held) - sum([held[rank] for rank in reached])
    doubled = 2 * sum(on_top) - len({rank for rank, _ in ways})
    return -RANK_BESIDE_A_TOP * doubled - CARD_OUT_OF_REACH * out_of_reach
