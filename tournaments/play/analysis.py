"""Hands a finished match to its game's analyst, and says in a sentence where it turned."""

from dataclasses import replace
from importlib import import_module

from bots.analysts import Analysis, Analyst, Blame, Mistake
from bots.errors import UserError
from engines.protocol import CoopOutcome, GameInfo
from engines.registry import all_games, find_game
from tournaments.play.replays import Replay
from tournaments.play.reports import Report


def has_analyst(game: str) -> bool:
    return game in all_games() and bool(all_games()[game].analyst)


def analyst_of(name: str) -> Analyst:
    game = find_game(name)
    if not game.analyst:
        raise UserError(f"{game.title} has no analyst, so its games cannot be analysed.")
    analyst: Analyst = import_module(game.analyst).analyse
    return analyst


def analyse(replay: Replay) -> Analysis:
    states = replay.states()
    # A file may spell them in another case or spacing.
    actions = [str(state.action(text)) for state, text in zip(states, replay.actions, strict=False)]
    found = analyst_of(replay.game)(states, actions)
    # The opening was played for the bots.
    return replace(found, mistakes=tuple(made for made in found.mistakes if made.index >= replay.opening))


def turning_point(report: Report, analysis: Analysis) -> Mistake | None:
    """The largest mistake that the result still bears: the loser's, or in a draw either side's."""
    if report.fault:
        return None
    if isinstance(report.outcome, CoopOutcome):
        return next((made for made in analysis.mistakes if made.loss == 2), None)
    winner = report.outcome.winner
    lasting = [made for made in analysis.mistakes if made.seat != winner and _lasts(made, analysis, winner)]
    return max(reversed(lasting), key=lambda made: made.loss, default=None)


def _lasts(made: Mistake, analysis: Analysis, winner: int | None) -> bool:
    """Whether the seat never got even half of it back."""
    values = [judged.value for judged in analysis.positions[made.index :]]
    values.append(0 if winner is None else 1 - 2 * winner)
    before, *later = (-value if made.seat else value for value in values)
    return max(later) < before - made.loss / 2


def summary(report: Report, analysis: Analysis) -> str:
    """Actions count from 1 here, as in a replay's list."""
    game, turn = find_game(report.replay.game), turning_point(report, analysis)
    if turn:
        return _turned(game, turn)
    if report.fault:
        return f"It was ended by a fault of {game.seat_name(report.fault.seat)}."
    if isinstance(report.outcome, CoopOutcome):
        return "The deal was won." if report.outcome.won else _lost_somewhere(analysis)
    return "The analyst finds no clear mistake that led to this result."


def _turned(game: GameInfo, turn: Mistake) -> str:
    played = f"action {turn.index + 1}, where {game.seat_name(turn.seat)} chose {turn.played}"
    if not game.is_coop:
        return f"The game turned at {played}. Better was {turn.better}."
    return {
        Blame.AVOIDABLE: f"The deal was lost at {played}, and could have seen that {turn.better} was better.",
        Blame.LUCK: f"The deal was lost by bad luck at {played}: only hindsight prefers {turn.better}.",
        Blame.UNKNOWN: f"The deal was lost at {played}. It stayed winnable after {turn.better}, "
        "but whether the team could have seen that is unknown.",
    }[turn.blame]


def _lost_somewhere(analysis: Analysis) -> str:
    proven = [(index, judged.value) for index, judged in enumerate(analysis.positions) if judged.exact]
    alive = max((index for index, value in proven if value > 0), default=None)
    lost = min((index for index, value in proven if value < 0), default=len(analysis.positions))
    if lost == 0:
        return "No play could have won this deal, even with everything in sight."
    if alive is None:
        return f"The deal could not be won after action {lost}; whether it ever could is unknown."
    return (
        f"The deal could still be won before action {alive + 1}, and no longer after action {lost}; "
        "which action lost it is unknown."
    )
