"""Hands a finished match to its game's analyst, and says in a sentence where it turned."""

from dataclasses import replace
from importlib import import_module

from bots.analysts import Analysis, Analyst, Mistake
from bots.errors import UserError
from engines.registry import find_game, game_or_none
from tournaments.modes import mode_of
from tournaments.play.replays import Replay
from tournaments.play.reports import Report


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


def points_of(report: Report, seat: int) -> float:
    mode = mode_of(find_game(report.replay.game))
    return mode.seat_results(report.outcome, len(report.seats))[seat].points


def turning_point(report: Report, analysis: Analysis) -> Mistake | None:
    mode = mode_of(find_game(report.replay.game))
    return None if report.fault else mode.turning_point(report.outcome, analysis)


def summary(report: Report, analysis: Analysis) -> str:
    game = find_game(report.replay.game)
    if report.fault:
        return f"It was ended by a fault of {game.seat_name(report.fault.seat)}."
    return mode_of(game).verdict(game, report.outcome, analysis)
