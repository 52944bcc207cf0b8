"""Hands a finished match to its game's analyst, and says in a sentence where it turned."""

from dataclasses import replace
from importlib import import_module

from bots.analysts import Analysis, Analyst, Blame, Mistake
from bots.errors import UserError
from bots.words import counted
from engines.protocol import CoopOutcome, GameInfo, Outcome
from engines.registry import all_games, find_game
from tournaments.play.replays import Replay
from tournaments.play.reports import Report
from tournaments.play.results import points_and_margin


def game_obstacle(name: str) -> str:
    """Why none of that game's matches can be analysed, if none can."""
    if (game := all_games().get(name)) is None:
        return f"The game {name} is not installed here, so its games cannot be analysed."
    return "" if game.analyst else f"{game.title} has no analyst, so its games cannot be analysed."


def analyst_of(name: str) -> Analyst:
    if reason := game_obstacle(name):
        raise UserError(reason)
    analyst: Analyst = import_module(find_game(name).analyst).analyse
    return analyst


def final_value(outcome: Outcome) -> int:
    """As a judgement's: for seat 0 or the team."""
    points, _ = points_and_margin(outcome)
    return round(2 * points - 1)


def seat_sign(game: GameInfo, seat: int) -> int:
    """Turns such a value into one for that seat."""
    return 1 if game.is_coop or seat == 0 else -1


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
    lasting = [
        made for made in analysis.mistakes if made.seat != winner and _lasts(made, analysis, report.outcome)
    ]
    return max(reversed(lasting), key=lambda made: made.loss, default=None)


def _lasts(made: Mistake, analysis: Analysis, outcome: Outcome) -> bool:
    """Whether the seat never got even half of it back."""
    values = [judged.value for judged in analysis.positions[made.index :]]
    values.append(final_value(outcome))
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
    return _undecided(game, report.outcome.winner, analysis)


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


def _undecided(game: GameInfo, winner: int | None, analysis: Analysis) -> str:
    """For a duel with no turning point. It must agree with the mistakes that are listed beside it."""
    if made_good := [made for made in analysis.mistakes if made.seat != winner]:
        worst = max(reversed(made_good), key=lambda made: made.loss)
        side = game.seat_name(worst.seat)
        return (
            f"No single mistake decided the game. At action {worst.index + 1}, {side} chose {worst.played} "
            f"where {worst.better} was better, but {side} later won back at least half of what that cost."
        )
    if winner is not None and analysis.mistakes:
        mistakes = counted(len(analysis.mistakes), "mistake")
        return (
            f"{game.seat_name(winner).capitalize()} won in spite of {mistakes}. "
            f"The analyst finds no single action that lost the game for {game.seat_name(1 - winner)}."
        )
    return "The analyst finds no clear mistake that led to this result."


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
