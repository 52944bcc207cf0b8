from collections.abc import Iterator, Sequence

from little_games.nim.engine import Nim

from bots.analysts import Analysis, Judgement, Mistake


def analyse(states: Sequence[Nim], actions: Sequence[str]) -> Analysis:
    mistakes = []
    for index, played in enumerate(actions):
        before, after = states[index], states[index + 1]
        if value(after) != value(before):
            better, *line = perfect_play(before)
            mistakes.append(Mistake(index, before.player, played, better, loss=2, line=tuple(line)))
    positions = (Judgement(value(state), exact=True, best=best(state)) for state in states[:-1])
    return Analysis(tuple(positions), tuple(mistakes))


def value(state: Nim) -> int:
    """Returns 1 if seat 0 wins, or else -1. The player who faces a multiple of four loses."""
    winner = state.player if state.stones % 4 else 1 - state.player
    return 1 if winner == 0 else -1


def best(state: Nim) -> str:
    return f"take {state.stones % 4 or 1}"


def perfect_play(state: Nim) -> Iterator[str]:
    while not state.is_over:
        yield best(state)
        state = state.apply(best(state))
