# This bot pins the rating scale, so its play must never change.
from bots.api import Bot
from engines.run import Action, Run


class Greedy(Bot):
    """Scores, captures and hurries its cows forward, without a thought for the reply."""

    game = "run"

    def choose(self, state: Run) -> Action:
        # Sorted, so that the choice does not depend on the order in which the engine lists actions.
        actions = sorted(state.legal_actions())
        self.rng.shuffle(actions)
        return max(actions, key=lambda action: gain(state, action))


def gain(state: Run, action: Action) -> int:
    if action.kind == "score":
        return 100
    if action.kind == "remove":
        return -100 - (progress(state, action.source.row) if action.source else 0)
    if action.kind == "move" and action.target:
        if victim := state.piece_at(action.target):
            return 60 if victim[1] == "cow" else 50
        if action.piece == "cow":
            return progress(state, action.target.row)
    return 0


def progress(state: Run, row: int) -> int:
    """How many rows from the start row of the player to act."""
    return 7 - row if state.player else row - 1
