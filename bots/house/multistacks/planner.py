# This bot pins the rating scale, so its play must never change.
from bots.api import Bot
from engines.multistacks import Action, MultiStacks, fits

POSITIONS = 300
UNOPENED_STACK = 2.5
PARTNER_CAN_PLAY = 0.6
FULL_ENOUGH = 6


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
        if "draw" in actions and wants_a_card(state):
            return state.action("draw")
        seen: dict[MultiStacks, float] = {}
        outlooks = {play: best_outlook(state.apply(play), seen) for play in plays(state)}
        if outlooks and (state.phase == "draw" or max(outlooks.values()) > outlook(state)):
            return max(outlooks, key=outlooks.__getitem__)
        return best_gift(state, actions)


def plays(state: MultiStacks) -> list[Action]:
    return sorted(action for action in state.legal_actions() if action.kind in ("play", "open"))


def wants_a_card(state: MultiStacks) -> bool:
    return len(state.hand(state.player)) < FULL_ENOUGH or not state.playable(state.player)


def outlook(state: MultiStacks) -> float:
    """How good it is to stop playing here."""
    if state.won:
        return 100
    partners = [seat for seat in range(state.players) if seat != state.player]
    return (
        UNOPENED_STACK * (state.max_stacks - len(state.tops))
        + PARTNER_CAN_PLAY * sum(bool(state.playable(seat)) for seat in partners)
        - state.cards_left
    )


def best_outlook(state: MultiStacks, seen: dict[MultiStacks, float]) -> float:
    """The best outlook that more plays in this turn can reach."""
    if state not in seen:
        seen[state] = outlook(state)
        for play in plays(state) if len(seen) < POSITIONS else []:
            seen[state] = max(seen[state], best_outlook(state.apply(play), seen))
    return seen[state]


def best_gift(state: MultiStacks, actions: list[Action]) -> Action:
    """A card that its receiver can play at once, or else the end of the turn."""
    for gift in actions:
        if gift.card and gift.seat is not None:
            role = state.roles[gift.seat]
            if any(fits(gift.card, top, role) for top in state.tops):
                return gift
    return state.action("end")
