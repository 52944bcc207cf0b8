"""Hands a finished match to its game's analyst, and says in a sentence where it turned."""

from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module

from bots.analysts import Analysis, Analyst, Mistake
from bots.errors import UserError
from bots.faults import Fault, is_stand_in
from engines.registry import find_game, game_or_none
from tournaments.modes import mode_of
from tournaments.play.replays import Replay
from tournaments.play.reports import Report
from tournaments.play.results import win_draw_loss


def game_obstacle(name: str) -> str:
    """Says why none of this game's matches can be analysed, or returns an empty string."""
    if (game := game_or_none(name)) is None:
        return f"The game {name} is not installed here, so its games cannot be analysed."
    return "" if game.analyst else f"{game.title} has no analyst, so its games cannot be analysed."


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
        return f"It was ended by a fault of {game.seat_name(report.faults[0].seat)}."
    return mode_of(game).verdict(game, report.outcome, analysis)
