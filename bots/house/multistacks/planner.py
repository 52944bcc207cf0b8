# This bot pins the rating scale, so its play must never change.
from functools import lru_cache

from bots.api import Bot
from engines.multistacks import Action, MultiStacks, fits

POSITIONS = 40
WON = 10_000

# Whole numbers, so that no rounding can ever tip a choice.
UNOPENED_STACK = 80
PARTNER_CAN_PLAY = 8
CARD_IN_HAND = 8
UNEVEN_RANKS = 1
STRANDED_CARD = 80

ONE_OF_EACH_RANK = int("1" * 13, 16)


class Planner(Bot):
    """Searches its own turn for the best run of cards, then hands its partners cards that they can play."""

    game = "multistacks"

    def choose(self, state: MultiStacks) -> Action:
        # Sorted, so that the choice does not depend on the order in which the engine lists actions.
        actions = sorted(state.legal_actions())
        if len(actions) == 1:
            return actions[0]
        if state.phase == "start":
            return max(actions, key=lambda start: best_outlook(state.apply(start), {}))
        if "draw" in actions:
            return state.action("draw")
        seen: dict[MultiStacks, int] = {}
        outlooks = {play: best_outlook(state.apply(play), seen) for play in plays(state)}
        if outlooks and (state.phase == "draw" or max(outlooks.values()) > outlook(state)):
            return max(outlooks, key=outlooks.__getitem__)
        return useful_gift(state, actions) or state.action("end")


def plays(state: MultiStacks) -> list[Action]:
    return sorted(action for action in state.legal_actions() if action.kind in ("play", "open"))


def best_outlook(state: MultiStacks, seen: dict[MultiStacks, int]) -> int:
    """The best outlook that more plays in this turn can reach."""
    if state not in seen:
        seen[state] = outlook(state)
        for play in plays(state) if len(seen) < POSITIONS else []:
            seen[state] = max(seen[state], best_outlook(state.apply(play), seen))
    return seen[state]


def outlook(state: MultiStacks) -> int:
    """How good it is to stop playing here."""
    if state.won:
        return WON
    partners = [seat for seat in range(state.players) if seat != state.player]
    unplayed = sum(state.hand_bits) + state.pile_bits
    # One hexadecimal digit for each rank.
    rank_counts = sum([unplayed >> suit & ONE_OF_EACH_RANK for suit in range(4)])
    top_ranks = tuple(sorted([top.rank for top in state.tops]))
    return (
        UNOPENED_STACK * (state.max_stacks - len(top_ranks))
        + PARTNER_CAN_PLAY * sum([bool(state.playable(seat)) for seat in partners])
        - CARD_IN_HAND * state.cards_left
        - trouble_ahead(rank_counts, top_ranks)
    )


@lru_cache(maxsize=1 << 14)
def trouble_ahead(rank_counts: int, top_ranks: tuple[int, ...]) -> int:
    """A rank that runs out early is a gap that no stack can cross, and leaves its neighbours stranded."""
    left = [rank_counts >> 4 * rank & 15 for rank in range(13)]
    bases = [count + top_ranks.count(rank) for rank, count in enumerate(left)]
    unevenness = 13 * sum([count * count for count in left]) - sum(left) ** 2
    stranded = sum([max(0, count - bases[rank - 1] - bases[rank - 12]) for rank, count in enumerate(left)])
    cut_off = 0
    for rank in range(13):
        if left[rank] and not left[rank - 1]:
            run = 0
            while left[(rank + run) % 13]:
                run += 1
            if not any((top - rank + 1) % 13 <= run + 1 for top in top_ranks):
                cut_off += 1
    return UNEVEN_RANKS * unevenness + STRANDED_CARD * (stranded + cut_off)


def useful_gift(state: MultiStacks, actions: list[Action]) -> Action | None:
    """The gift of a card that its receiver can play at once."""
    for gift in actions:
        if gift.card and gift.seat is not None:
            role = state.roles[gift.seat]
            if any(fits(gift.card, top, role) for top in state.tops):
                return gift
    return None
