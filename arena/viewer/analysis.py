"""Adds an analyst's findings to a playback. The engine derives the boards of every better line."""

from collections.abc import Sequence

from arena.viewer.playback import add_words, frame_of, playback_of
from bots.analysts import Analysis, Judgement, Mistake
from engines.protocol import Game, GameInfo, State
from engines.registry import find_game
from tournaments.modes import mode_of
from tournaments.modes.wording import effect_clause
from tournaments.play.analysis import points_of, summary, turning_point
from tournaments.play.replays import Json
from tournaments.play.reports import Report


def analysed_playback(report: Report, analysis: Analysis) -> Json:
    """Returns the playback with the analysis. `Game.winnable` is left out, as the two could disagree."""
    game, states = find_game(report.replay.game), report.replay.states()
    mode, turn = mode_of(game), turning_point(report, analysis)
    judged = [_judged(game, each) for each in analysis.positions]
    if states[-1].is_over:
        judged.append({"value": round(2 * points_of(report, 0) - 1, 3), "exact": True})
    else:  # A fault ended the game, and the graph does not blame the position for that.
        judged.append({"value": judged[-1]["value"] if judged else 0, "exact": False})
    findings = {
        "summary": summary(report, analysis),
        "turning_point": turn and turn.index,
        "positions": judged,
        "graph_ends": mode.chance_ends(game),
        "about_chances": mode.words["about_chances"],
        "mistakes": [_marked(game, states, analysis, mistake) for mistake in analysis.mistakes],
    }
    advised = [each.best for each in analysis.positions]
    advised += [action for made in analysis.mistakes for action in (made.played, made.better, *made.line)]
    return add_words(playback_of(report), game, advised) | {"analysis": findings}


def _judged(game: GameInfo, judged: Judgement) -> Json:
    text = mode_of(game).judgement_text(game, judged)
    return {"value": round(judged.value, 3), "exact": judged.exact, "best": judged.best, "text": text}


def cost_of(game: GameInfo, analysis: Analysis, mistake: Mistake) -> str:
    """Says in a sentence or two what the mistake cost."""
    mode = mode_of(game)
    return f"{mode.cost_text(game, analysis, mistake)} {mode.blame_words(mistake)[1]}".strip()


def _marked(game: Game[State], states: Sequence[State], analysis: Analysis, mistake: Mistake) -> Json:
    before = states[mistake.index]
    state, line = before, []
    for action in (mistake.better, *mistake.line):
        seat, state = state.player, state.apply(state.action(action))
        line.append({"action": action, "seat": seat, "frame": frame_of(game, state)})
    return {
        "index": mistake.index,
        "seat": mistake.seat,
        "played": mistake.played,
        "effects": [effect_clause(game, before, action) for action in (mistake.played, mistake.better)],
        "blame": mistake.blame,
        "label": mode_of(game).blame_words(mistake)[0],
        "cost": cost_of(game, analysis, mistake),
        # The line begins with the better action, and each action comes with the position after it.
        "line": line,
    }
