"""Turns what the search proves of a match into the findings."""

from collections.abc import Sequence

from bots.analysts.findings import Analysis, Judgement, Mistake
from bots.analysts.multistacks import blame
from bots.analysts.multistacks.fair_play import choices
from bots.analysts.multistacks.hindsight import NODES_A_GAME, Hindsight
from bots.errors import UserError
from engines.multistacks import MultiStacks


def analyse(states: Sequence[MultiStacks], actions: Sequence[str], nodes: int = NODES_A_GAME) -> Analysis:
    """Values are for a team that sees the pile. So a match has one mistake at most: what lost the deal."""
    if not actions:
        return Analysis((), ())
    if states[0].pile_size and states[0] == states[0].view():
        raise UserError("This game cannot be analysed, since its record lacks the order of the pile.")
    hindsight = Hindsight(states, nodes)
    mistake = _mistake(hindsight, actions)
    guesses = _guesses(hindsight)
    positions = []
    for index, played in enumerate(actions):
        if mistake and index == mistake.index:
            best = mistake.better
        elif index + 1 < hindsight.won_before:
            best = played
        elif index < hindsight.won_before:
            best = hindsight.line[0]
        else:
            best = choices(states[index])[0]
        winnable = hindsight.winnable(index)
        value = guesses[index] if winnable is None else 1.0 if winnable else -1.0
        positions.append(Judgement(value, winnable is not None, str(best)))
    return Analysis(tuple(positions), (mistake,) if mistake else ())


def _mistake(hindsight: Hindsight, actions: Sequence[str]) -> Mistake | None:
    index = hindsight.won_before - 1
    if not 0 <= index < len(actions) or hindsight.winnable(index + 1) is None:
        return None
    state = hindsight.states[index]
    played = state.action(actions[index])
    verdict = blame.judge(state, played, hindsight.line, hindsight.search)
    better, *line = map(str, verdict.win)
    return Mistake(index, state.player, str(played), better, 2.0, tuple(line), verdict.blame)


def _guesses(hindsight: Hindsight) -> dict[int, float]:
    """Values between the last proven win and the first proven loss, if each choice there is as suspect."""
    unknown = range(hindsight.won_before, hindsight.lost_from)
    had_choice = [len(hindsight.states[index].legal_actions()) > 1 for index in unknown]
    # The choice that led here is a suspect too. After a fault, the deal may never have been lost.
    suspects = 1 + sum(had_choice) + (hindsight.lost_from == len(hindsight.states))
    return {
        index: round(1 - 2 * (1 + sum(had_choice[:at])) / (suspects + 1), 3)
        for at, index in enumerate(unknown)
    }
