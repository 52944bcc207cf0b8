"""Adds an analyst's findings to a playback. The engine derives the boards of every better line."""

from collections.abc import Sequence

from arena.viewer.playback import frame_of, playback_of
from bots.analysts import Analysis, Mistake
from engines.protocol import Game, GameInfo, State
from engines.registry import find_game
from tournaments.modes import mode_of
from tournaments.play.analysis import points_of, summary, turning_point
from tournaments.play.replays import Json
from tournaments.play.reports import Report

_RESULTS = {1: "a win", 0: "a draw", -1: "a loss"}


def analysed_playback(report: Report, analysis: Analysis) -> Json:
    """Returns the playback with the analysis. `Game.winnable` is left out, as the two could disagree."""
    game, states = find_game(report.replay.game), report.replay.states()
    turn = turning_point(report, analysis)
    judged: list[Json] = [
        {"value": round(each.value, 3), "exact": each.exact, "best": each.best} for each in analysis.positions
    ]
    if states[-1].is_over:
        judged.append({"value": round(2 * points_of(report, 0) - 1, 3), "exact": True})
    else:  # A fault ended the game, and the graph does not blame the position for that.
        judged.append({"value": judged[-1]["value"] if judged else 0, "exact": False})
    findings = {
        "summary": summary(report, analysis),
        "turning_point": turn and turn.index,
        "positions": judged,
        "mistakes": [_marked(game, states, analysis, mistake) for mistake in analysis.mistakes],
    }
    return playback_of(report) | {"analysis": findings}


def cost_of(game: GameInfo, analysis: Analysis, mistake: Mistake) -> str:
    """Says in a sentence or two what the mistake cost."""
    around = analysis.positions[mistake.index : mistake.index + 2]
    before = round(around[0].value) * (sign := mode_of(game).sign(mistake.seat))
    after = before - mistake.loss
    if sign and all(judged.exact for judged in around) and after in _RESULTS:
        cost = f"It turned {_RESULTS[before]} into {_RESULTS[int(after)]}."
    else:
        cost = f"It cost an estimated {mistake.loss:.2f}, where 2 turns a win into a loss."
    return f"{cost} {mode_of(game).blame_words(mistake)[1]}".strip()


def _marked(game: Game[State], states: Sequence[State], analysis: Analysis, mistake: Mistake) -> Json:
    state, line = states[mistake.index], []
    for action in (mistake.better, *mistake.line):
        seat, state = state.player, state.apply(state.action(action))
        line.append({"action": action, "seat": seat, "frame": frame_of(game, state)})
    return {
        "index": mistake.index,
        "seat": mistake.seat,
        "played": mistake.played,
        "blame": mistake.blame,
        "label": mode_of(game).blame_words(mistake)[0],
        "cost": cost_of(game, analysis, mistake),
        # The line begins with the better action, and each action comes with the position after it.
        "line": line,
    }
