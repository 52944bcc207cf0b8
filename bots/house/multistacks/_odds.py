"""The master's judge: roughly the log-odds of winning from a position between two turns.

The weights come from a logistic regression on self-play at the tight tables, and are rounded.
"""

from functools import lru_cache
from typing import NamedTuple

from engines.multistacks import CARDS, HAND_LIMIT, MultiStacks

from ._judge import FOLLOWERS, count_ranks, fitting, judge, reach
from ._ring import MOST_STACKS, survey, top_ranks

WON = 100.0
LOST = -100.0
CHAMPIONS_POINT = 0.2  # In log-odds. With stacks to spare, the champion's judge is the better one.
EARLY_PILE = 16  # From this many cards down to none, the early weights give way to the late ones.


class Weights(NamedTuple):
    base: float
    no_ending: float
    endings: float
    round_trips: float
    unevenness: float
    exhausted_rank: float
    unplayed_card: float
    held_card: float
    reach: float
    unopened_stack: float
    next_can_play: float
    choice_of_cards: float
    card_to_go_on_with: float
    card_to_hand_over_to: float
    room_in_hand: float
    full_and_blocked: float
    all_stuck: float


# fmt: off
#                            one stack     two stacks
#                           early   late   early   late
TABLE = {
    "base":                 ( 1.2,  -0.6,   1.4,  -0.1),
    "no_ending":            (-2.0,  -4.0,  -2.0,  -5.0),
    "endings":              ( 2.0,   2.5,   2.0,   2.7),
    "round_trips":          ( 1.5,   1.5,   0.5,   0.6),
    "unevenness":           (-0.005, -0.03, -0.02, -0.03),
    "exhausted_rank":       ( 0.6,   0.35,  0.2,   0.1),
    "unplayed_card":        (-0.09, -0.11, -0.08, -0.13),
    "held_card":            (-0.02,  0.08, -0.05, -0.02),
    "reach":                ( 0.0,   0.0,   0.5,   0.1),
    "unopened_stack":       ( 0.0,   0.0,   1.0,   1.0),
    "next_can_play":        ( 0.05, -0.2,   0.3,   1.3),
    "choice_of_cards":      ( 0.1,   0.2,   0.0,   0.4),
    "card_to_go_on_with":   ( 0.15,  0.05,  0.1,   0.3),
    "card_to_hand_over_to": ( 0.15,  0.35,  0.15,  0.4),
    "room_in_hand":         ( 0.0,   0.2,   0.05,  0.5),
    "full_and_blocked":     (-0.05, -0.15, -1.3,  -0.6),
    "all_stuck":            (-1.7,  -1.8,  -1.2,  -1.1),
}
# fmt: on


@lru_cache
def weights_for(one_stack: bool, pile_size: int) -> Weights:
    earliness = min(pile_size / EARLY_PILE, 1)
    pairs = {name: row[:2] if one_stack else row[2:] for name, row in TABLE.items()}
    return Weights(**{name: late + earliness * (early - late) for name, (early, late) in pairs.items()})


def log_odds(state: MultiStacks) -> float:
    if state.is_over:
        return WON if state.won else LOST
    if state.max_stacks > MOST_STACKS:
        return CHAMPIONS_POINT * judge(state)
    weights = weights_for(state.max_stacks == 1, state.pile_size)
    return weights.base + ranks_value(state, weights) + hands_value(state, weights)


def ranks_value(state: MultiStacks, weights: Weights) -> float:
    """Whether the cards could all be threaded onto the stacks, whoever held them."""
    held, tops = sum(state.hand_bits), top_ranks(state)
    unplayed = held + state.pile_bits
    ring = survey(count_ranks(unplayed), tops, state.max_stacks)
    return (
        (weights.endings * ring.endings if ring.endings else weights.no_ending)
        + weights.round_trips * ring.round_trips
        + weights.unevenness * ring.unevenness
        + weights.exhausted_rank * ring.exhausted
        + weights.unplayed_card * unplayed.bit_count()
        + weights.held_card * held.bit_count()
        + (weights.reach and weights.reach * reach(count_ranks(held), tops))
    )


def hands_value(state: MultiStacks, weights: Weights) -> float:
    """Whether the players can keep going in the coming round."""
    hands, tops, roles, player = state.hand_bits, state.tops, state.roles, state.player
    unopened = state.max_stacks - len(tops)
    value = weights.unopened_stack * unopened
    all_stuck = 0.0 if unopened else 1.0
    found_a_play = False
    for turn in range(len(hands)):
        seat = (player + turn) % len(hands)
        wanted = fitting(tops, roles[seat])
        room = HAND_LIMIT - hands[seat].bit_count()
        if room:
            value += weights.room_in_hand
        if playable := hands[seat] & wanted:
            if seat == player:
                value += weights.next_can_play
            if playable.bit_count() > 1:
                value += weights.choice_of_cards
            if not found_a_play:
                value += sequels_value(hands, roles, seat, playable, weights)
            found_a_play, all_stuck = True, 0.0
        elif not room:
            value += weights.full_and_blocked
        elif all_stuck and (pile := state.pile_bits):
            miss = (pile & ~wanted).bit_count() / pile.bit_count()
            for _ in range(room):
                all_stuck *= miss
    return value + weights.all_stuck * all_stuck


def sequels_value(
    hands: tuple[int, ...], roles: tuple[str, ...], seat: int, playable: int, weights: Weights
) -> float:
    """Whether the seat's playable cards lead anywhere, for itself or for the player after it."""
    after = (seat + 1) % len(hands)
    own = theirs = 0
    while playable:
        card = CARDS[playable.bit_length() - 1]
        playable -= card.bit
        own |= FOLLOWERS[roles[seat]][card]
        theirs |= FOLLOWERS[roles[after]][card]
    to_go_on_with = min(2, (own & hands[seat]).bit_count())
    to_hand_over_to = min(2, (theirs & (hands[seat] | hands[after])).bit_count())
    return weights.card_to_go_on_with * to_go_on_with + weights.card_to_hand_over_to * to_hand_over_to
