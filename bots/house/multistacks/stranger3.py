# The rating with strangers is measured beside this bot, so its play must never change.
from engines.multistacks import MultiStacks

from ._one_turn import OneTurnBot
from ._turns import Turn, ending_here


class Giver(OneTurnBot):
    """Gives a card to every partner who has room for one, useful or not."""

    positions = 10
    with_gifts = 0
    solver_nodes = 1_000
    whim = 0.5

    def best_turn(self, state: MultiStacks) -> Turn:
        turn = super().best_turn(state)
        while gifts := [action for action in turn.before_end.legal_actions() if action.kind == "give"]:
            options = [ending_here(turn.before_end.apply(gift), (*turn.line[:-1], gift)) for gift in gifts]
            turn = max(options, key=self.liking)
        return turn
