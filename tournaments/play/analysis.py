"""Hands a finished match to its game's analyst, and says in a sentence where it turned."""

from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum
from importlib import import_module

from bots.analysts import Analysis, Analyst, Blame, Mistake
from bots.errors import UserError
from bots.faults import Fault, is_stand_in
from engines.registry import find_game, game_or_none
from tournaments.modes import mode_of
from tournaments.play.replays import Replay
from tournaments.play.reports import Report
from tournaments.play.results import win_draw_loss


class Retried(StrEnum):
    """What the analyst makes of a new action in the position of a mistake."""

    AVOIDED = "avoided"
    REPEATED = "repeated"  # It is the very action that was played.
    OTHER_MISTAKE = "other_mistake"
    UNCLEAR = "unclear"  # The old action was proved wrong, and the new action is not proved either way.
    FAULT = "fault"  # The bot gave no legal action.


def game_obstacle(name: str) -> str:
    """Says why none of this game's matches can be analysed, or returns an empty string."""
    if (game := game_or_none(name)) is None:
        return f"The game {name} is not installed here, so its games cannot be analysed."
    if game.analyst:
        return ""
    return f"{game.title} has no analyst (a program that finds mistakes), so its games cannot be analysed."


def analyst_of(name: str) -> Analyst:
    if reason := game_obstacle(name):
        raise UserError(reason)
    analyst: Analyst = import_module(find_game(name).analyst).analyse
    return analyst


def analyse(replay: Replay) -> Analysis:
    states = replay.states()
    # A file may spell the actions in another case or spacing.
    actions = [str(state.action(text)) for state, text in zip(states, replay.actions, strict=False)]
    found = analyst_of(replay.game)(states, actions)
    # The bots did not choose the opening's actions, so those are not their mistakes.
    return replace(found, mistakes=tuple(made for made in found.mistakes if made.index >= replay.opening))


def without_stand_ins(analysis: Analysis, faults: Sequence[Fault]) -> Analysis:
    """What the referee played in a seat after its fault is no mistake of that seat's bot."""
    own = (made for made in analysis.mistakes if not is_stand_in(faults, made.seat, made.index))
    return replace(analysis, mistakes=tuple(own))


def is_proved(made: Mistake, report: Report, analysis: Analysis) -> bool:
    exact = [judged.exact for judged in analysis.positions] + [not report.is_cut_short]
    return exact[made.index] and exact[made.index + 1]


def kind_of(made: Mistake) -> str:
    """Names a mistake by the first words of the two actions, which in most games say what an action does."""
    played, better = (action.partition(" ")[0] for action in (made.played, made.better))
    return f"the wrong {played}" if played == better else f"{played} instead of {better}"


def plain_verdict(made: Mistake, action: str) -> Retried | None:
    """Returns the verdict on an action in place of the mistake, or None if that takes the analyst."""
    return {made.better: Retried.AVOIDED, made.played: Retried.REPEATED}.get(action)


def judge_instead(report: Report, analysis: Analysis, made: Mistake, action: str) -> Retried:
    """Has the analyst judge a legal action as if it had been played in place of the mistake."""
    game, state = find_game(report.replay.game), report.replay.states()[made.index]
    if verdict := plain_verdict(made, action):
        return verdict
    states, actions = [state, state.apply(state.action(action))], [action]
    needs_proof = is_proved(made, report, analysis) and not states[1].is_over
    if needs_proof:
        # An analyst gives a value only for a position in which an action follows.
        actions.append(str(states[1].legal_actions()[0]))
        states.append(states[1].apply(states[1].action(actions[1])))
    found = analyst_of(game.name)(states, actions)
    if again := next((other for other in found.mistakes if other.index == 0), None):
        return Retried.AVOIDED if again.blame is Blame.LUCK else Retried.OTHER_MISTAKE
    if not needs_proof:
        return Retried.AVOIDED
    # A search that runs out of nodes marks no mistake, which must not pass for approval.
    before, after = analysis.positions[made.index], found.positions[1]
    if not after.exact:
        return Retried.UNCLEAR
    has_fallen = mode_of(game).sign(made.seat) * (before.value - after.value) > 0
    return Retried.OTHER_MISTAKE if has_fallen else Retried.AVOIDED


def points_of(report: Report, seat: int) -> float:
    mode = mode_of(find_game(report.replay.game))
    return mode.seat_results(report.outcome, len(report.seats))[seat].points


def has_lost(report: Report, seat: int) -> bool:
    points = [points_of(report, each) for each in range(len(report.seats))]
    return win_draw_loss(points[seat], points) == "loss"


def turning_point(report: Report, analysis: Analysis) -> Mistake | None:
    mode = mode_of(find_game(report.replay.game))
    return None if report.is_cut_short else mode.turning_point(report.outcome, analysis)


def summary(report: Report, analysis: Analysis) -> str:
    game = find_game(report.replay.game)
    if report.is_cut_short:
        deed = "resigned" if report.faults[0].is_resignation else "made an error, such as a crash"
        return f"The game ended early, because {game.seat_name(report.faults[0].seat)} {deed}."
    return mode_of(game).verdict(game, report.outcome, analysis)
