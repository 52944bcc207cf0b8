"""The master's ways to play the rest of a turn. Unlike the champion, it thinks of giving any card."""

from engines.multistacks import Action, MultiStacks

from ._odds import log_odds
from ._turns import Turn, best_first


def options(state: MultiStacks, positions: int, with_gifts: int) -> list[Turn]:
    """Best first. About `positions` runs of cards are tried, and gifts after the `with_gifts` best."""
    turns = best_first(runs_of_cards(state, positions))
    for turn in turns[:with_gifts]:
        while (gifts := one_more_gift(turn)) and gifts[0].value > turn.value:
            # The judge can hardly tell gifts apart, so the runner-up gets a hearing too.
            turns += gifts[:2]
            turn = gifts[0]
    return best_first(turns)


def ending_here(state: MultiStacks, line: tuple[Action, ...]) -> Turn:
    if state.is_over:
        return Turn(log_odds(state), line, state, state)
    end = state.action("end")
    after = state.apply(end)
    return Turn(log_odds(after), (*line, end), state, after)


def runs_of_cards(state: MultiStacks, positions: int) -> list[Turn]:
    """Each new run adds one card to the best run not yet extended."""
    turns = [] if state.phase == "draw" else [ending_here(state, ())]
    frontier: list[tuple[float, tuple[Action, ...], MultiStacks]] = [(0, (), state)]
    seen: set[MultiStacks] = set()
    while frontier and len(seen) < positions:
        frontier.sort(key=lambda run: run[0])
        _, line, position = frontier.pop()
        for action in position.legal_actions():
            if action.kind in ("play", "open") and (after := position.apply(action)) not in seen:
                seen.add(after)
                turns.append(ending_here(after, (*line, action)))
                frontier.append((turns[-1].value, (*line, action), after))
    return turns


def one_more_gift(turn: Turn) -> list[Turn]:
    """The same turn with each gift that is still allowed, best first."""
    state = turn.before_end
    gifts = [action for action in state.legal_actions() if action.kind == "give"]
    return best_first([ending_here(state.apply(gift), (*turn.line[:-1], gift)) for gift in gifts])
