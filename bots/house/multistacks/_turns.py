"""Finds good ways to play the rest of a turn, without drawing."""

from collections.abc import Iterator
from typing import NamedTuple

from engines.multistacks import Action, MultiStacks

from ._judge import fitting, judge


class Turn(NamedTuple):
    value: float
    line: tuple[Action, ...]  # Up to the end of the turn.
    before_end: MultiStacks
    after: MultiStacks


def good_turns(state: MultiStacks, positions: int, with_gifts: int) -> list[Turn]:
    """Best first. About `positions` runs of cards are tried, and gifts after the `with_gifts` best."""
    turns = best_first(list(runs_of_cards(state, positions)))
    for turn in turns[:with_gifts]:
        while (better := best_gift(turn)) and better.value > turn.value:
            turn = better
            turns.append(turn)
    return best_first(turns)


def best_first(turns: list[Turn]) -> list[Turn]:
    return sorted(turns, key=lambda turn: -turn.value)


def ending_here(state: MultiStacks, line: tuple[Action, ...]) -> Turn:
    if state.is_over:
        return Turn(judge(state), line, state, state)
    end = state.action("end")
    after = state.apply(end)
    return Turn(judge(after), (*line, end), state, after)


def runs_of_cards(state: MultiStacks, positions: int) -> Iterator[Turn]:
    """Each new run adds one card to the best run not yet extended."""
    if state.phase != "draw":
        yield ending_here(state, ())
    frontier: list[tuple[float, tuple[Action, ...], MultiStacks]] = [(0, (), state)]
    seen: set[MultiStacks] = set()
    while frontier and len(seen) < positions:
        frontier.sort(key=lambda run: run[0])
        _, line, position = frontier.pop()
        for action in position.legal_actions():
            if action.kind in ("play", "open") and (after := position.apply(action)) not in seen:
                seen.add(after)
                turn = ending_here(after, (*line, action))
                frontier.append((turn.value, (*line, action), after))
                yield turn


def best_gift(turn: Turn) -> Turn | None:
    """The same turn with one more gift, of a card that its receiver can play."""
    state = turn.before_end
    wanted = [fitting(state.tops, role) for role in state.roles]
    options = [
        ending_here(state.apply(gift), (*turn.line[:-1], gift))
        for gift in state.legal_actions()
        if gift.card and gift.seat is not None and gift.card.bit & wanted[gift.seat]
    ]
    return max(options, key=lambda option: option.value, default=None)
