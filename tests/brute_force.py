"""Whether a small position of Multi-Stacks can be won, by trying everything."""

from functools import cache


@cache
def brute_force(state):
    return state.won or any(brute_force(state.apply(action)) for action in state.legal_actions())
